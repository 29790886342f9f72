#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace dnadice {

/// Bad data or failed I/O. The message says what was wrong, where, and what to do.
class error : public std::runtime_error {
 public:
  template <class... Args>
  explicit error(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

/// A request that is wrong whatever the data, such as an option out of its range.
class usage_error : public error {
 public:
  using error::error;
};

}  // namespace dnadice
