#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace dnadice::output {

/// Where a result goes. A regular file is written under a temporary name and takes its own only
/// in `commit()`, so that it is always the old file or the whole new one. Standard output (`-`),
/// pipes and devices are written directly. A name that ends in `.gz` or `.bgz` gets BGZF.
/// Every failure is an `error`. One thread at a time may use it.
class output_file {
 public:
  explicit output_file(const std::string& path = "-");
  output_file(output_file&&) noexcept;
  output_file& operator=(output_file&&) noexcept;
  /// Discards what was not committed.
  ~output_file();

  void write(std::string_view text);

  template <class... Args>
  void print(fmt::format_string<Args...> text, Args&&... args) {
    print_arguments(text, fmt::make_format_args(args...));
  }

  /// For writers that format in place: room for `size` characters, at most `largest_reservation`.
  char* reserve(std::size_t size) {
    if (static_cast<std::size_t>(limit_ - next_) < size) flush();
    return next_;
  }
  /// Keeps the reserved characters before `end`.
  void advance_to(char* end) { next_ = end; }
  static constexpr std::size_t largest_reservation = 256 << 10;

  /// Writes out everything but does not yet replace the file. A run with several outputs
  /// finishes them all before it commits any.
  void finish();
  void commit();

 private:
  class destination;

  void print_arguments(fmt::string_view text, fmt::format_args arguments);
  void flush();

  std::unique_ptr<destination> destination_;
  std::unique_ptr<char[]> buffer_;
  char* next_ = nullptr;
  char* limit_ = nullptr;
};

/// Removes the temporary files of all uncommitted outputs. Safe to call in a signal handler.
void remove_unfinished_outputs() noexcept;

}  // namespace dnadice::output
