#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string_view>
#include <utility>

namespace dnadice {

/// The setting that would get past an error. A message names no option: each caller spells the
/// setting in its own way, as the program makes "--max-points raises it" of
/// `remedy{"max_points", "raises it"}`. Both parts are string literals.
struct remedy {
  std::string_view setting = {};
  std::string_view effect = {};
};

/// Bad data or failed I/O. The message says what was wrong, where, and what to do.
class error : public std::runtime_error {
 public:
  template <class... Args>
  explicit error(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
  template <class... Args>
  error(remedy way_out, fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)), advice_(way_out) {}

  /// Its setting is empty if there is none.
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
