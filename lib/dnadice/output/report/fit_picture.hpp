#pragma once

#include "dnadice/likelihood/model.hpp"
#include "dnadice/output/report/page.hpp"

namespace dnadice::output::report {

picture draw_fit(const likelihood::model& model, const likelihood::fit& result,
                 std::string_view model_name);

}  // namespace dnadice::output::report
