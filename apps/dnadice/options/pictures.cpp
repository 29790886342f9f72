#include "options/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/messages.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/input_file.hpp"
#include "options/files.hpp"

namespace dnadice::cli {
namespace {

std::string subject_of(const arguments& given) {
  std::vector<std::string> names(given.inputs.size());
  std::ranges::transform(given.inputs, names.begin(), display_name);
  std::string subject = fmt::format("{}", fmt::join(names, " "));
  for (const std::string_view option : {"model", "rule", "region", "counts"}) {
    for (const std::string& value : given.texts(option))
      subject += fmt::format(" --{} {}", option, value);
  }
  return output::report::shortened(subject, 2000);
}

std::optional<output::output_file> open_picture(const arguments& given, std::string_view option,
                                                std::string_view format) {
  for (const std::string_view other :
       {".png", ".pdf", ".jpg", ".jpeg", ".eps", ".tif", ".tiff", ".svg", ".html"}) {
    if (other != format && given.has(option) && given.text(option).ends_with(other))
      throw usage_error("--{} writes a {} file, not {}", option, format, other);
  }
  return open_optional_output(given, option);
}

}  // namespace

options picture_options() {
  return {{"report", "FILE", "also write a page to explore the result, as HTML"},
          {"plot", "FILE", "also write the main figure, as SVG"}};
}

picture_files::picture_files(const arguments& given)
    : subject_(subject_of(given)),
      page_(open_picture(given, "report", ".html")),
      plot_(open_picture(given, "plot", ".svg")) {}

void picture_files::commit_with(output::output_file& result,
                                const std::function<output::report::picture()>& draw) {
  if (wanted()) result.finish();
  commit(draw);
  result.commit();
}

void picture_files::commit(const std::function<output::report::picture()>& draw) {
  if (wanted()) {
    show_progress("drawing");
    const output::report::picture drawn = draw();
    clear_progress();
    if (plot_) {
      plot_->write(drawn.plot.file());
      plot_->finish();
    }
    if (page_) {
      page_->write(drawn.report.file(subject_));
      page_->commit();
    }
    if (plot_) plot_->commit();
  }
}

}  // namespace dnadice::cli
