#include "dnadice/support/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "dnadice/support/gzip.hpp"
#include "dnadice/support/io_error.hpp"

namespace dnadice {
namespace {

using namespace std::string_view_literals;

// Small enough to stay in the second-level cache between the kernel's copy and the parser.
constexpr std::size_t read_block_size = 256 << 10;
constexpr std::size_t largest_text = 256 << 20;

struct signature {
  std::size_t offset;
  std::string_view bytes;
  std::string_view problem;
};

constexpr signature unreadable_formats[] = {
    {0, "BZh", "is compressed with bzip2; pipe it through 'bzip2 -dc' and read '-'"},
    {0, "\xFD\x37zXZ", "is compressed with xz; pipe it through 'xz -dc' and read '-'"},
    {0, "\x28\xB5\x2F\xFD", "is compressed with zstd; pipe it through 'zstd -dc' and read '-'"},
    {1, "\x2A\x4D\x18", "is compressed with zstd; pipe it through 'zstd -dc' and read '-'"},
    {0, "\x04\x22\x4D\x18", "is compressed with lz4; pipe it through 'lz4 -dc' and read '-'"},
    {0, "\x1F\x9D", "is compressed with compress; pipe it through 'gzip -dc' and read '-'"},
    {0, "\x1F\x8B", "is compressed with gzip twice; pipe it through 'gzip -dc' and read '-'"},
    {0, "PK\x03\x04", "is a zip archive or an office document; unpack it, or save it as text"},
    {0, "7z\xBC\xAF", "is a 7z archive; unpack it first"},
    {257, "ustar\0"sv, "is a tar archive; unpack it first"},
    {257, "ustar  \0"sv, "is a tar archive; unpack it first"},
    {0, "BAM\x01", "is BAM; pipe it through 'samtools fasta' and read '-'"},
    {0, "CRAM\x03", "is CRAM; pipe it through 'samtools fasta' and read '-'"},
    {0, "%PDF-", "is a PDF document; save it as plain text"},
    {0, "{\\rtf", "is rich text (RTF); save it as plain text"},
    {0, "\xD0\xCF\x11\xE0", "is an office document; save it as plain text"},
    {0, "\xFF\xFE\0\0"sv, "is UTF-32 text; save it as UTF-8"},
    {0, "\xFF\xFE", "is UTF-16 text; save it as UTF-8"},
    {0, "\xFE\xFF", "is UTF-16 text; save it as UTF-8"}};

void refuse_unreadable(std::string_view head, const std::string& name) {
  for (const auto& [offset, bytes, problem] : unreadable_formats) {
    if (head.size() > offset && head.substr(offset).starts_with(bytes)) {
      throw error("{}:1: this file {}", name, problem);
    }
  }
  const auto zero = [&](std::size_t i) { return head[i] == 0; };
  if (head.size() >= 4 && zero(0) == zero(2) && zero(1) == zero(3) && zero(0) != zero(1)) {
    throw error("{}:1: this file is UTF-16 text; save it as UTF-8", name);
  }
}

/// Repeats `read_some(done)`, a system call, until `count` bytes are read or the file ends.
std::size_t read_fully(const raw_file& file, std::size_t count, const auto& read_some) {
  std::size_t done = 0;
  while (done < count) {
    const ssize_t got = read_some(done);
    if (got == 0) break;
    if (got > 0) {
      done += got;
    } else if (errno == EAGAIN) {  // A pipe that the parent process left non-blocking.
      pollfd readable{file.descriptor(), POLLIN, 0};
      poll(&readable, 1, -1);
    } else if (errno != EINTR) {
      throw io_error(errno, "{}: cannot read: {}", file.name(), std::strerror(errno));
    }
  }
  return done;
}

}  // namespace

std::string display_name(const std::string& path) { return path == "-" ? "standard input" : path; }

raw_file::raw_file(const std::string& path)
    : name_(display_name(path)),
      descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) {
    const int cause = errno;
    const bool url = path.find("://") != std::string::npos;
    throw io_error(cause, "{}: {}{}", name_, std::strerror(cause),
                   url ? "; download it first, or pipe it to '-'" : "");
  }
  struct stat status{};
  fstat(descriptor_, &status);
  if (S_ISDIR(status.st_mode)) {
    close(descriptor_);
    throw io_error(EISDIR, "{}: is a directory; name the files in it", name_);
  }
  seekable_ = S_ISREG(status.st_mode) && path != "-";
  size_ = status.st_size;
#ifdef F_SETPIPE_SZ
  // In a pipe of the usual 64 kB, writer and reader mostly wait for each other.
  if (S_ISFIFO(status.st_mode)) fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
#endif
}

raw_file::~raw_file() { close(descriptor_); }

std::size_t raw_file::read(char* to, std::size_t count) {
  // A terminal would wait for a second end of file.
  if (ended_) return 0;
  const std::size_t got = read_fully(
      *this, count, [&](std::size_t done) { return ::read(descriptor_, to + done, count - done); });
  ended_ = got < count;
  return got;
}

std::size_t raw_file::read_at(std::uint64_t offset, char* to, std::size_t count) const {
  return read_fully(*this, count, [&](std::size_t done) {
    return pread(descriptor_, to + done, count - done, static_cast<off_t>(offset + done));
  });
}

input_file::input_file(const std::string& path)
    : path_(path), file_(path), buffer_(std::make_unique_for_overwrite<char[]>(read_block_size)) {
  source_ = [this] {
    return std::string_view(buffer_.get(), file_.read(buffer_.get(), read_block_size));
  };
  compressed_ = peek().starts_with(gzip_signature);
  if (compressed_) source_ = inflated(std::exchange(ahead_, {}), source_, name());
  refuse_unreadable(peek(), name());
}

std::string_view input_file::peek() {
  if (ahead_.empty()) ahead_ = source_();
  return ahead_;
}

std::string_view input_file::next() {
  return ahead_.empty() ? source_() : std::exchange(ahead_, {});
}

line_reader::line_reader(block_source blocks, std::string source, std::size_t longest)
    : blocks_(std::move(blocks)), source_(std::move(source)), longest_(longest) {}

bool line_reader::next(std::string_view& line) {
  joined_.clear();
  for (bool complete = false; !complete;) {
    if (rest_.empty()) rest_ = blocks_();
    if (rest_.empty() && joined_.empty()) return false;
    if (std::exchange(after_return_, false) && rest_.starts_with('\n')) {
      rest_.remove_prefix(1);
      continue;
    }
    line = rest_.substr(0, line_length(rest_));
    if (joined_.size() + line.size() > longest_) {
      throw error("{}:{}: a line is longer than {} bytes", source_, number_ + 1, longest_);
    }
    const bool has_end = line.size() < rest_.size();
    complete = has_end || rest_.empty();
    after_return_ = has_end && rest_[line.size()] == '\r';
    rest_.remove_prefix(line.size() + (has_end ? 1 : 0));
    if (!complete || !joined_.empty()) line = joined_.append(line);
  }
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  ++number_;
  return true;
}

bool line_reader::next_if(std::span<std::string_view> lines, const std::function<bool()>& wanted) {
  std::string_view rest = rest_;
  bool after_return = after_return_;
  for (std::string_view& line : lines) {
    if (after_return && rest.starts_with('\n')) rest.remove_prefix(1);
    line = rest.substr(0, line_length(rest));
    if (line.size() == rest.size()) return false;
    after_return = rest[line.size()] == '\r';
    rest.remove_prefix(line.size() + 1);
  }
  if (!wanted()) return false;
  rest_ = rest;
  after_return_ = after_return;
  number_ += lines.size();
  return true;
}

std::size_t line_length(std::string_view text) {
  // Two library searches beat one loop; windows keep a search for the absent one short.
  constexpr std::size_t window = 256;
  for (std::size_t start = 0; start < text.size(); start += window) {
    const std::string_view part = text.substr(start, window);
    const std::size_t feed = part.find('\n');
    const std::size_t end = std::min(feed, part.substr(0, feed).find('\r'));
    if (end != std::string_view::npos) return start + end;
  }
  return text.size();
}

std::string_view trimmed(std::string_view text, std::string_view blanks) {
  // find_first_not_of makes a library call for each character.
  const auto is_blank = [&](char each) { return std::ranges::find(blanks, each) != blanks.end(); };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_word(std::string_view& text) {
  const auto blank = [](char each) { return each == ' ' || each == '\t'; };
  const char* const start = std::ranges::find_if_not(text, blank);
  const char* const end = std::find_if(start, text.end(), blank);
  text = {end, text.end()};
  return {start, end};
}

void for_each_line(const std::string& path,
                   const std::function<void(std::string_view, std::uint64_t)>& visit) {
  input_file file(path);
  line_reader lines([&] { return file.next(); }, file.name(), largest_text);
  for (std::string_view line; lines.next(line);) visit(line, lines.number());
}

std::string read_text(input_file& file) {
  std::string text;
  line_reader lines([&] { return file.next(); }, file.name(), largest_text);
  for (std::string_view line; lines.next(line); text.append(line).push_back('\n')) {
    if (text.size() + line.size() > largest_text) {
      throw error("{}: a text file is at most 256 MB", file.name());
    }
  }
  return text;
}

std::string read_text(const std::string& path) {
  input_file file(path);
  return read_text(file);
}

}  // namespace dnadice
