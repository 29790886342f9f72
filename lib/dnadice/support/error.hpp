#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string_view>
#include <utility>

namespace dnadice {

/// The setting that would mend a failure, as a literal such as "label". Each front end spells it in
/// its own way, so that the library's messages name no option.
struct remedy {
  std::string_view setting;
};

/// Bad data or failed I/O. The message says what was wrong, where, and what to do.
class error : public std::runtime_error {
 public:
  template <class... Args>
  explicit error(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
  template <class... Args>
  error(remedy advice, fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)), advice_(advice) {}

  /// Its `setting` is empty if there is none.
  remedy advice() const { return advice_; }

 private:
  remedy advice_;
};

/// A request that is wrong whatever the data, such as an option out of its range.
class usage_error : public error {
 public:
  using error::error;
};

}  // namespace dnadice
