#pragma once

#include <utility>

#include "dnadice/support/error.hpp"

namespace dnadice {

/// A file that could not be opened, read or written, whatever it holds.
class io_error : public error {
 public:
  template <class... Args>
  io_error(int cause, fmt::format_string<Args...> text, Args&&... args)
      : error(text, std::forward<Args>(args)...), cause_(cause) {}

  /// A value of `errno`.
  int cause() const { return cause_; }

 private:
  int cause_;
};

}  // namespace dnadice
