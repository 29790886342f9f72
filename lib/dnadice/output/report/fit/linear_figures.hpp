#pragma once

#include "dnadice/counts/linear/linear_model.hpp"
#include "dnadice/output/report/drawing/svg.hpp"

namespace dnadice::output::report {

/// Of a model that is linear in two parameters: the likelihood over its domain, and the lines on
/// which a probability is 0, with a critical point in each bounded region. Of others, nothing.
std::vector<figure> linear_figures(const counts::linear_model& model, const counts::fit& result);

}  // namespace dnadice::output::report
