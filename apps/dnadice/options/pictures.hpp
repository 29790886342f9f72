#pragma once

#include <functional>
#include <optional>

#include "cli/command.hpp"
#include "dnadice/output/output_file.hpp"
#include "dnadice/output/report/page/page.hpp"

namespace dnadice::cli {

/// --report and --plot.
options picture_options();

/// The files of `picture_options()`. Open them before the work, and commit them after it.
class picture_files {
 public:
  explicit picture_files(const arguments& given);

  bool wanted() const { return page_ || plot_; }
  bool with_page() const { return page_.has_value(); }

  /// Has the page state the value that an option took from the model or the data, if not given.
  void assume(const std::string& option, std::string value);

  /// Calls `draw` only if a picture is wanted. Nothing is replaced unless all can be written.
  void commit_with(output::output_file& result,
                   const std::function<output::report::picture()>& draw);
  /// The same for a command that commits its results itself.
  void commit(const std::function<output::report::picture()>& draw);

 private:
  arguments given_;
  std::optional<output::output_file> page_;
  std::optional<output::output_file> plot_;
};

}  // namespace dnadice::cli
