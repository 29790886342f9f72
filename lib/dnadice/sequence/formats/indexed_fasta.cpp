// Regions of a FASTA file through samtools' indexes. htslib seeks and inflates. Its faidx calls
// are not used: they trust a stale index, read a byte at a time, and take some names for URLs.

#include <htslib/bgzf.h>
#include <htslib/hfile.h>
#include <htslib/hts.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "dnadice/sequence/formats/formats.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {
namespace {

/// An input with fewer bases is read through in about a millisecond, and then all of it is checked.
constexpr std::uint64_t fewest_indexed_bases = 4'000'000;
constexpr std::uint64_t fetched_at_once = 1 << 16;
constexpr std::string_view white_space = " \t\r\n";

struct index_entry {
  std::string name;
  std::uint64_t length = 0;
  std::uint64_t offset = 0;
  std::uint64_t line_bases = 0;
  std::uint64_t line_bytes = 0;
  bool circular = false;  ///< From its header.

  std::uint64_t offset_of(std::uint64_t base) const {
    return offset + base / line_bases * line_bytes + base % line_bases;
  }
  /// The offset after the last base.
  std::uint64_t end_offset() const { return length == 0 ? offset : offset_of(length - 1) + 1; }
};

std::vector<index_entry> read_fai(const std::string& path) {
  std::vector<index_entry> entries;
  for_each_line(path, [&](std::string_view line, std::uint64_t) {
    index_entry entry{std::string(take_word(line))};
    for (auto* field : {&entry.length, &entry.offset, &entry.line_bases, &entry.line_bytes}) {
      const std::string_view word = take_word(line);
      if (std::from_chars(word.begin(), word.end(), *field).ec != std::errc() ||
          *field >> 50 != 0) {
        throw error("expected a number");
      }
    }
    const bool plain_lines = entry.line_bases > 0 && entry.line_bytes - entry.line_bases <= 2;
    if (entry.length > 0 && !plain_lines) throw error("the lines hold blanks");
    entries.push_back(std::move(entry));
  });
  return entries;
}

/// The content of a plain or BGZF file, at any offset.
class seekable_text {
 public:
  explicit seekable_text(const input_file& file) {
    hts_set_log_level(HTS_LOG_OFF);
    if (file.compressed()) read_gzi(raw_file(file.path() + ".gzi"));
    // A second opening leaves the first where it was, in case the index does not fit.
    stream_.reset(bgzf_dopen(dup(raw_file(file.path()).descriptor()), "r"));
    if (!stream_ || (file.compressed() && bgzf_check_EOF(stream_.get()) != 1)) fail();
  }

  /// Less than `count` bytes only at the end. Valid until the next call.
  std::string_view read(std::uint64_t offset, std::size_t count) {
    if (offset < position_ || offset - position_ > BGZF_MAX_BLOCK_SIZE) seek_before(offset);
    const std::size_t skipped = offset - position_;
    if (skipped > BGZF_MAX_BLOCK_SIZE) fail();
    buffer_.resize(std::max(buffer_.size(), skipped + count));
    const ssize_t got = bgzf_read(stream_.get(), buffer_.data(), skipped + count);
    if (got < static_cast<ssize_t>(skipped)) fail();
    position_ += got;
    return {buffer_.data() + skipped, got - skipped};
  }

 private:
  struct block {
    std::uint64_t stored;
    std::uint64_t inflated;
  };

  struct closer {
    void operator()(BGZF* stream) const {
      // After a failed seek, htslib 1.16 would not free the stream.
      hclearerr(stream->fp);
      bgzf_close(stream);
    }
  };

  [[noreturn]] static void fail() { throw error("its content cannot be read there"); }

  /// bgzf_useek would read this index too, but aborts the process if it is stale.
  void read_gzi(const raw_file& index) {
    blocks_.assign(1 + index.size() / sizeof(block), block{0, 0});
    index.read_at(sizeof(std::uint64_t), reinterpret_cast<char*>(blocks_.data() + 1),
                  (blocks_.size() - 1) * sizeof(block));
    if (!std::ranges::is_sorted(blocks_, {}, &block::inflated)) fail();
  }

  void seek_before(std::uint64_t offset) {
    position_ = offset;
    if (blocks_.empty()) {
      if (bgzf_useek(stream_.get(), static_cast<off_t>(offset), SEEK_SET) != 0) fail();
      return;
    }
    const block& found =
        *std::prev(std::ranges::upper_bound(blocks_, offset, std::less<>(), &block::inflated));
    position_ = found.inflated;
    if (bgzf_seek(stream_.get(), static_cast<std::int64_t>(found.stored << 16), SEEK_SET) < 0)
      fail();
  }

  std::unique_ptr<BGZF, closer> stream_;
  std::vector<block> blocks_;  ///< Empty for a plain file.
  std::uint64_t position_ = 0;
  std::string buffer_;
};

class indexed_fasta {
 public:
  indexed_fasta(const input_file& file, record_sink& sink)
      : entries_(read_fai(file.path() + ".fai")), text_(file), sink_(sink) {}

  /// Whether the file is large, and each wanted record is as the index says up to its last region.
  /// samtools counts dashes and digits as bases, so one anywhere before a region would move it.
  bool is_worth_using() {
    std::uint64_t bases = 0;
    for (const index_entry& entry : entries_) bases += entry.length;
    if (bases < fewest_indexed_bases || !ends_as_indexed(entries_.size() - 1)) return false;
    genome_builder trial;
    trial.begin_record("", 0, {0, 0});
    for (std::size_t index = 0; index < entries_.size(); ++index) {
      const index_entry& entry = entries_[index];
      if (!sink_.wants(entry.name)) continue;
      if (!begins_as_indexed(index) || !ends_as_indexed(index)) return false;
      const std::vector<selected_part> parts =
          sink_.parts_of({.name = entry.name, .circular = entry.circular}, entry.length);
      if (parts.empty()) continue;
      const auto [start, end] = parts.back().part;
      add_letters(entry, {0, std::min(end, start + fetched_at_once)}, trial);
    }
    return true;
  }

  void read() {
    for (const index_entry& entry : entries_) {
      if (!sink_.wants(entry.name)) {
        sink_.skip_indexed_record(entry.name);
        continue;
      }
      sink_.add_indexed_record(
          {.name = entry.name, .circular = entry.circular}, entry.length,
          [&](genome_builder& to, interval part) {
            try {
              add_letters(entry, part, to);
            } catch (const error& failure) {
              sink_.fail(0,
                         fmt::format("record {} is corrupt or does not fit the index: {}; remove "
                                     "the .fai file",
                                     entry.name, failure.what()));
            }
          });
    }
  }

 private:
  bool begins_as_indexed(std::size_t index) {
    const std::uint64_t from = index == 0 ? 0 : entries_[index - 1].end_offset();
    const std::uint64_t size = entries_[index].offset - from;
    if (size > fetched_at_once) return false;
    const std::string_view before = text_.read(from, size);
    std::string_view header = trimmed(before, white_space);
    if (!before.ends_with('\n') || !header.starts_with('>') ||
        line_length(header) < header.size()) {
      return false;
    }
    header.remove_prefix(1);
    entries_[index].circular = describes_a_ring(header);
    return take_word(header) == entries_[index].name;
  }

  bool ends_as_indexed(std::size_t index) {
    const index_entry& entry = entries_[index];
    std::string_view after = text_.read(entry.end_offset() - 1, 256);
    if (after.empty() ||
        (entry.length > 0 && (!is_sequence_character(after.front()) || is_dash(after.front()))))
      return false;
    const bool file_ends = after.size() < 256;
    after = trimmed(after.substr(1), white_space);
    return index + 1 < entries_.size() ? after.starts_with('>') : after.empty() && file_ends;
  }

  void add_letters(const index_entry& entry, interval part, genome_builder& to) {
    for (std::uint64_t at = part.start; at < part.end; at += fetched_at_once) {
      check_stop();
      const std::uint64_t end = std::min(part.end, at + fetched_at_once);
      const std::uint64_t from = entry.offset_of(at);
      const std::string_view text = text_.read(from, entry.offset_of(end - 1) + 1 - from);
      const scanned_run run = to.add_text(text);
      if (run.characters != text.size() || run.letters != end - at ||
          run.lines != (end - 1) / entry.line_bases - at / entry.line_bases) {
        throw error("it holds more than lines of letters near base {}", at + run.letters + 1);
      }
    }
  }

  std::vector<index_entry> entries_;
  seekable_text text_;
  record_sink& sink_;
};

}  // namespace

bool read_indexed_fasta(const input_file& file, record_sink& sink) {
  std::optional<indexed_fasta> indexed;
  try {
    if (!indexed.emplace(file, sink).is_worth_using()) return false;
  } catch (const error&) {
    return false;  // Reading through needs no index, and names any damage exactly.
  }
  indexed->read();
  return true;
}

}  // namespace dnadice
