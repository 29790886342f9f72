#include "options/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "cli/messages.hpp"
#include "dnadice/support/error.hpp"
#include "options/files.hpp"

namespace dnadice::cli {
namespace {

/// As a shell would take it.
std::string shell_word(const std::string& text) {
  if (text.find_first_of(" \t\n\"'`$&|;<>()*?#\\") == std::string::npos) return text;
  return fmt::format("'{}'", boost::algorithm::replace_all_copy(text, "'", R"('\'')"));
}

/// Of very many, the first.
std::string typed(std::string_view prefix, const std::vector<std::string>& values) {
  constexpr std::size_t most = 20;
  std::string text;
  for (std::size_t k = 0; k < std::min(values.size(), most); ++k)
    text += fmt::format("{}{}{}", prefix, values[k].empty() ? "" : " ", shell_word(values[k]));
  return values.size() > most ? fmt::format("{} (and {} more)", text, values.size() - most) : text;
}

output::report::provenance provenance_of(const arguments& given) {
  const auto has_effect = [](std::string_view name) {
    constexpr std::array without{"format", "max-hours", "max-points", "output",
                                 "plot",   "quiet",     "report",     "threads"};
    return std::ranges::count(without, name) == 0;
  };
  output::report::provenance run{
      DNADICE_VERSION, fmt::format("dnadice {}{}", given.command, typed("", given.inputs)), "",
      notes_so_far()};
  for (const auto& [name, values] : given.given) {
    if (has_effect(name)) run.command += typed(" --" + name, values);
  }
  for (const std::string& name : *given.defaults_used) {
    if (has_effect(name)) run.defaults += typed(" --" + name, {given.defaults.at(name)});
  }
  return run;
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
    : given_(given),
      page_(open_picture(given, "report", ".html")),
      plot_(open_picture(given, "plot", ".svg")) {}

void picture_files::assume(const std::string& option, std::string value) {
  if (given_.has(option)) return;
  given_.defaults[option] = std::move(value);
  given_.defaults_used->insert(option);
}

void picture_files::commit_with(output::output_file& result,
                                const std::function<output::report::picture()>& draw) {
  if (wanted()) result.finish();
  commit(draw);
  result.commit();
}

void picture_files::commit(const std::function<output::report::picture()>& draw) {
  if (!wanted()) return;
  show_progress("drawing");
  const output::report::picture drawn = draw();
  clear_progress();
  if (plot_) {
    plot_->write(drawn.plot.file());
    plot_->finish();
  }
  if (page_) {
    page_->write(drawn.report.file(provenance_of(given_)));
    page_->commit();
  }
  if (plot_) plot_->commit();
}

}  // namespace dnadice::cli
