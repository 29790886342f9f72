#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace dnadice {

/// Gives the next block of an input, valid until the next call. An empty block is the end.
using block_source = std::function<std::string_view()>;

/// An open file, pipe or (for `-`) standard input, as it is stored.
class raw_file {
 public:
  explicit raw_file(const std::string& path);
  raw_file(const raw_file&) = delete;
  raw_file& operator=(const raw_file&) = delete;
  ~raw_file();

  /// The path as messages give it.
  const std::string& name() const { return name_; }
  int descriptor() const { return descriptor_; }
  /// Whether it is a named regular file, which `read_at` can read anywhere.
  bool seekable() const { return seekable_; }
  std::uint64_t size() const { return size_; }

  /// Both return less than `count` only at the end of the file.
  std::size_t read(char* to, std::size_t count);
  std::size_t read_at(std::uint64_t offset, char* to, std::size_t count) const;

 private:
  std::string name_;
  int descriptor_ = -1;
  bool seekable_ = false;
  bool ended_ = false;
  std::uint64_t size_ = 0;
};

/// The content of a file or of `-`, inflated if it is gzip or BGZF. Other kinds of compression,
/// UTF-16, and a damaged or truncated gzip are errors.
class input_file {
 public:
  explicit input_file(const std::string& path);
  input_file(const input_file&) = delete;
  input_file& operator=(const input_file&) = delete;
  ~input_file() = default;

  const std::string& path() const { return path_; }
  const std::string& name() const { return file_.name(); }
  const raw_file& stored() const { return file_; }
  bool compressed() const { return compressed_; }

  /// The block that `next()` will return. The first has 32 kB or more, if the content does.
  std::string_view peek();
  /// Is a `block_source`.
  std::string_view next();

 private:
  std::string path_;
  raw_file file_;
  std::unique_ptr<char[]> buffer_;
  block_source source_;
  std::string_view ahead_;
  bool compressed_ = false;
};

/// The name of an input in messages.
std::string display_name(const std::string& path);

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// The number that up to eight bytes stand for, the lowest first.
inline std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  }
  return value;
}

/// The number of characters before the first LF or CR.
std::size_t line_length(std::string_view text);

/// `text` without the given characters at either end.
std::string_view trimmed(std::string_view text, std::string_view blanks = " \t");
/// Removes from `text`, and returns, its first word: what is between blanks.
std::string_view take_word(std::string_view& text);

/// Cuts blocks into lines at LF, CRLF or CR, and drops byte-order marks.
class line_reader {
 public:
  /// A line of more than `longest` bytes is an error that names `source`.
  line_reader(block_source blocks, std::string source, std::size_t longest);

  /// Sets `line`, valid until the next call, or returns false at the end.
  bool next(std::string_view& line);
  /// Sets all of `lines` if they are at hand in one block, and moves past them if `wanted()` then.
  bool next_if(std::span<std::string_view> lines, const std::function<bool()>& wanted);
  /// Of the last line given, from 1.
  std::uint64_t number() const { return number_; }

 private:
  block_source blocks_;
  std::string source_;
  std::size_t longest_;
  std::string_view rest_;
  std::string joined_;
  std::uint64_t number_ = 0;
  bool after_return_ = false;
};

/// Calls `visit(line, number)` for each line of a text file or of `-`, without its line end.
void for_each_line(const std::string& path,
                   const std::function<void(std::string_view, std::uint64_t)>& visit);

/// The whole of a text file or of `-`, with LF after every line. At most 256 MB.
std::string read_text(const std::string& path);
std::string read_text(input_file& file);

}  // namespace dnadice
