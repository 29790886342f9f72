#pragma once

#include <functional>
#include <string>
#include <utility>

#include "dnadice/output/report/page/page.hpp"

namespace dnadice::python {

/// A result's figure as SVG, or its page as HTML, drawn on request.
struct drawing {
  std::function<std::string(bool page)> text;
};

inline drawing drawing_of(std::function<output::report::picture(bool with_page)> draw) {
  return {[draw = std::move(draw)](bool page) {
    const output::report::picture drawn = draw(page);
    return page ? drawn.report.file({DNADICE_VERSION, "import dnadice", "", {}})
                : drawn.plot.file();
  }};
}

}  // namespace dnadice::python
