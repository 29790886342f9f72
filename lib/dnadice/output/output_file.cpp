#include "dnadice/output/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <htslib/bgzf.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <optional>
#include <random>
#include <vector>

#include "dnadice/support/gzip.hpp"
#include "dnadice/support/io_error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::output {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t output_buffer_size = 2 * output_file::largest_reservation;

std::array<std::atomic<const char*>, 64> unfinished_paths;

/// The descriptor that a path such as /dev/stdout stands for. If it is redirected to a regular
/// file, that file is the shell's, to be neither truncated nor replaced.
std::optional<int> inherited_descriptor(const std::string& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    int number = -1;
    const char* const end = path.data() + path.size();
    if (path.starts_with(folder) &&
        std::from_chars(path.data() + folder.size(), end, number).ptr == end) {
      return number;
    }
  }
  return std::nullopt;
}

/// Follows links, also to a file that does not exist yet, so that they stay links.
fs::path link_target(fs::path path) {
  std::error_code ignored;
  while (fs::is_symlink(path, ignored) && !inherited_descriptor(path)) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

std::vector<std::string> bgzf_blocks(std::string_view text) {
  std::vector<std::string> blocks((text.size() + BGZF_BLOCK_SIZE - 1) / BGZF_BLOCK_SIZE);
  parallel_for(blocks.size(), [&](std::size_t index) {
    const std::string_view part = text.substr(index * BGZF_BLOCK_SIZE, BGZF_BLOCK_SIZE);
    std::size_t size = BGZF_MAX_BLOCK_SIZE;
    blocks[index].resize(size);
    constexpr int level = 4;
    if (bgzf_compress(blocks[index].data(), &size, part.data(), part.size(), level) != 0) {
      throw error("BGZF compression failed");
    }
    blocks[index].resize(size);
  });
  return blocks;
}

}  // namespace

/// The name of a file that is removed when this is destroyed, or at a fatal signal.
class temporary_name {
 public:
  explicit temporary_name(const fs::path& folder) {
    std::random_device random;
    path_ = folder / fmt::format(".dnadice-{:08x}{:08x}.tmp", random(), random());
    for (auto& slot : unfinished_paths) {
      const char* free = nullptr;
      if (!slot.compare_exchange_strong(free, path_.c_str())) continue;
      slot_ = &slot;
      return;
    }
    throw error("at most {} output files can be open at once", unfinished_paths.size());
  }
  temporary_name(const temporary_name&) = delete;
  temporary_name& operator=(const temporary_name&) = delete;
  ~temporary_name() {
    unlink(path_.c_str());
    *slot_ = nullptr;
  }

  const char* c_str() const { return path_.c_str(); }

 private:
  std::string path_;
  std::atomic<const char*>* slot_ = nullptr;
};

class output_file::destination {
 public:
  explicit destination(const std::string& path)
      : name_(path == "-" ? "standard output" : path),
        compressed_(path.ends_with(".gz") || path.ends_with(".bgz")) {
    if (path.empty()) throw usage_error("the name of an output file is empty");
    struct stat old{};
    const bool exists = path != "-" && stat(path.c_str(), &old) == 0;
    if (path != "-" && !exists && errno != ENOENT) fail();
    target_ = path == "-" ? fs::path(path) : link_target(path);
    if (const std::optional<int> inherited = inherited_descriptor(target_)) {
      descriptor_ = fcntl(*inherited, F_DUPFD_CLOEXEC, 3);
    } else if (exists && !S_ISREG(old.st_mode)) {
      descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    } else {
      if (exists && access(path.c_str(), W_OK) != 0) fail();
      temporary_.emplace(target_.parent_path());
      descriptor_ = open(temporary_->c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                         exists ? old.st_mode & 0777 : 0666);
      if (exists && descriptor_ >= 0) fchmod(descriptor_, old.st_mode & 0777);
    }
    if (descriptor_ < 0) fail();
  }
  destination(const destination&) = delete;
  destination& operator=(const destination&) = delete;
  ~destination() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  void write(std::string_view text) {
    if (!compressed_) return write_stored(text);
    for (const std::string& block : bgzf_blocks(text)) write_stored(block);
  }

  void finish() {
    if (descriptor_ < 0) return;
    if (compressed_) write_stored(bgzf_end_marker);
    // A network file system may report a full disk only now.
    if (close(std::exchange(descriptor_, -1)) != 0) fail();
  }

  void commit() {
    if (temporary_ && rename(temporary_->c_str(), target_.c_str()) != 0) fail();
    temporary_.reset();
  }

 private:
  [[noreturn]] void fail() const {
    throw io_error(errno, "{}: cannot write: {}", name_, std::strerror(errno));
  }

  void write_stored(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      if (written >= 0) {
        bytes.remove_prefix(written);
      } else if (errno == EAGAIN) {  // A pipe that the parent process left non-blocking.
        pollfd writable{descriptor_, POLLOUT, 0};
        poll(&writable, 1, -1);
      } else if (errno != EINTR) {
        fail();
      }
    }
  }

  std::string name_;
  bool compressed_;
  fs::path target_;
  std::optional<temporary_name> temporary_;
  int descriptor_ = -1;
};

output_file::output_file(const std::string& path)
    : destination_(std::make_unique<destination>(path)),
      buffer_(std::make_unique_for_overwrite<char[]>(output_buffer_size)),
      next_(buffer_.get()),
      limit_(next_ + output_buffer_size) {}

output_file::output_file(output_file&&) noexcept = default;
output_file& output_file::operator=(output_file&&) noexcept = default;
output_file::~output_file() = default;

void output_file::write(std::string_view text) {
  while (!text.empty()) {
    // Filling the buffer to the brim makes BGZF blocks independent of how the text was cut up.
    if (next_ == limit_) flush();
    const std::size_t copied = text.copy(next_, limit_ - next_);
    next_ += copied;
    text.remove_prefix(copied);
  }
}

void output_file::print_arguments(fmt::string_view text, fmt::format_args arguments) {
  fmt::memory_buffer formatted;
  fmt::vformat_to(fmt::appender(formatted), text, arguments);
  write({formatted.data(), formatted.size()});
}

void output_file::flush() {
  destination_->write({buffer_.get(), std::exchange(next_, buffer_.get())});
}

void output_file::finish() {
  flush();
  destination_->finish();
}

void output_file::commit() {
  finish();
  destination_->commit();
}

void remove_unfinished_outputs() noexcept {
  for (const auto& slot : unfinished_paths) {
    if (const char* const path = slot.load()) unlink(path);
  }
}

}  // namespace dnadice::output
