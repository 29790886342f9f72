#pragma once

#include <functional>

#include "dnadice/output/report/page/page.hpp"

namespace dnadice::python {

/// Draws a result's figure on request, and its page if that is wanted.
struct drawing {
  std::function<output::report::picture(bool with_page)> draw;
};

}  // namespace dnadice::python
