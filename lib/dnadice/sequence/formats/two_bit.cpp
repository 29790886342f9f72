// UCSC's 2bit format: a header, an index of names and offsets, and for each record its length,
// its runs of N, its masked runs and its bases. It has no checksum, so damage shows only where
// these parts do not fit together.

#include <algorithm>
#include <vector>

#include "dnadice/sequence/formats/formats.hpp"

namespace dnadice {
namespace {

constexpr std::string_view little_endian_signature = "\x43\x27\x41\x1A";
constexpr std::string_view big_endian_signature = "\x1A\x41\x27\x43";

// T is 0, then C, A and G, with the first base in the highest bits.
constexpr byte_code two_bit_code = [] {
  constexpr std::uint8_t bases[] = {3, 1, 0, 2};
  byte_code code{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    for (unsigned i = 0; i < 4; ++i) code[byte][i] = bases[(byte >> (6 - 2 * i)) & 3U];
  }
  return code;
}();

/// A place in a file, or in a stream, where it moves only forward.
class byte_cursor {
 public:
  byte_cursor(const block_source& blocks, const raw_file* file, const record_sink& sink)
      : blocks_(blocks), file_(file), sink_(sink) {}

  std::uint64_t position() const { return position_; }
  void seek(std::uint64_t position) { position_ = position; }

  /// From one to `most` bytes, which stay readable until the cursor reads past them.
  std::string_view take(std::uint64_t most) {
    if (!load()) sink_.fail(0, "truncated 2bit file; download or copy it again");
    const std::string_view bytes = block_.substr(position_ - block_start_, most);
    position_ += bytes.size();
    return bytes;
  }

  std::string text(std::size_t size) {
    std::string all;
    while (all.size() < size) all += take(size - all.size());
    return all;
  }

  bool at_end() { return !load(); }

 private:
  bool load() {
    if (position_ < block_start_ && file_ == nullptr) {
      sink_.fail(0,
                 "the records of this 2bit are out of order; read it as a plain file, not a pipe");
    }
    while (position_ < block_start_ || position_ - block_start_ >= block_.size()) {
      if (file_ == nullptr) {
        block_start_ += block_.size();
        block_ = blocks_();
      } else {
        block_start_ = std::min(position_, file_->size());
        block_ = {buffer_.data(), file_->read_at(block_start_, buffer_.data(), buffer_.size())};
      }
      if (block_.empty()) return false;
    }
    return true;
  }

  const block_source& blocks_;
  const raw_file* file_;
  const record_sink& sink_;
  std::string buffer_ = std::string(32 << 10, 0);
  std::string_view block_;
  std::uint64_t block_start_ = 0;
  std::uint64_t position_ = 0;
};

/// Tells whether a position is in one of sorted runs, and where that next changes.
std::pair<bool, std::uint64_t> run_at(const std::vector<interval>& runs, std::uint64_t position) {
  const auto run = std::ranges::upper_bound(runs, position, std::less<>(), &interval::end);
  if (run == runs.end()) return {false, UINT64_MAX};
  return run->start <= position ? std::pair(true, run->end) : std::pair(false, run->start);
}

class two_bit_parser {
 public:
  two_bit_parser(const block_source& blocks, const raw_file* file, record_sink& sink)
      : bytes_(blocks, file, sink), seekable_(file != nullptr), sink_(sink) {}

  void parse() {
    const std::vector<entry> entries = read_index();
    // Truncation is found before any work is done, even if the last record is not wanted.
    if (seekable_ && !entries.empty()) {
      check_file_end(read_layout(*std::ranges::max_element(entries, {}, &entry::offset)));
    }
    for (const entry& each : entries) {
      if (!seekable_) {
        read_through(each);
      } else if (sink_.wants(each.name)) {
        const layout record = read_layout(each);
        sink_.add_indexed_record(
            {each.name}, record.length,
            [&](genome_builder& to, interval part) { add_letters(record, part, to); });
      } else {
        sink_.skip_indexed_record(each.name);
      }
    }
  }

 private:
  struct entry {
    std::string name;
    std::uint64_t offset;
  };

  struct layout {
    std::uint64_t length = 0;
    std::vector<interval> unknown;
    std::vector<interval> masked;
    std::uint64_t bases_offset = 0;

    std::uint64_t end_offset() const { return bases_offset + (length + 3) / 4; }
  };

  [[noreturn]] void corrupt(std::string_view symptom) const {
    sink_.fail(0, fmt::format("corrupt 2bit file: {}; download or copy it again", symptom));
  }

  std::uint64_t number(std::size_t size = 4) {
    std::string digits = bytes_.text(size);
    if (big_endian_) std::ranges::reverse(digits);
    return little_endian(digits);
  }

  /// No memory is set aside on the word of a count, so a false one costs nothing.
  std::vector<entry> read_index() {
    big_endian_ = bytes_.text(4) == big_endian_signature;
    const std::uint64_t version = number();
    if (version > 1) corrupt(fmt::format("its version is {}, and only 0 and 1 exist", version));
    const std::uint64_t count = number();
    if (number() != 0) corrupt("its header is not valid");
    std::vector<entry> entries;
    std::uint64_t first_offset = UINT64_MAX;
    while (entries.size() < count && bytes_.position() < first_offset) {
      std::string name = bytes_.text(number(1));
      entries.push_back({std::move(name), number(version == 0 ? 4 : 8)});
      offsets_.push_back(entries.back().offset);
      first_offset = std::min(first_offset, offsets_.back());
    }
    std::ranges::sort(offsets_);
    if (count > 0 && (entries.size() < count || first_offset != bytes_.position() ||
                      std::ranges::adjacent_find(offsets_) != offsets_.end())) {
      corrupt("its index does not fit its records");
    }
    return entries;
  }

  std::vector<interval> read_runs(const entry& record, std::uint64_t length, bool needed) {
    const std::uint64_t count = number();
    const auto refuse = [&] {
      corrupt(fmt::format("the runs of record {} do not fit it", record.name));
    };
    if (count > length + 1) refuse();
    std::vector<interval> runs;
    if (!needed) bytes_.seek(bytes_.position() + 8 * count);
    while (needed && runs.size() < count) runs.push_back({number(), 0});
    std::uint64_t reached = 0;
    for (interval& run : runs) {
      run.end = run.start + number();
      if (run.start < std::exchange(reached, run.end) || run.end > length) refuse();
    }
    return runs;
  }

  layout read_layout(const entry& record) {
    bytes_.seek(record.offset);
    layout found;
    found.length = number();
    found.unknown = read_runs(record, found.length, true);
    found.masked = read_runs(record, found.length, sink_.options().skip_masked);
    const std::uint64_t reserved = number();
    found.bases_offset = bytes_.position();
    const auto next = std::ranges::upper_bound(offsets_, record.offset);
    if (reserved != 0 || (next != offsets_.end() && *next != found.end_offset())) {
      corrupt(fmt::format("record {} does not fit its place", record.name));
    }
    return found;
  }

  void check_file_end(const layout& last) {
    if (bytes_.position() < last.end_offset()) {
      bytes_.seek(last.end_offset() - 1);
      bytes_.take(1);
    }
    // A line end, as a transfer or an editor adds, is harmless.
    for (int extra = 0; !bytes_.at_end(); ++extra) {
      if (extra == 2 || line_length(bytes_.take(1)) != 0) corrupt("data follows its last record");
    }
  }

  void read_through(const entry& each) {
    const layout record = read_layout(each);
    add_letters(record, {0, record.length}, sink_.begin_record({each.name}, 0));
    if (each.offset == offsets_.back()) check_file_end(record);
    sink_.end_record();
  }

  void add_letters(const layout& record, interval part, genome_builder& to) {
    for (std::uint64_t at = part.start; at < part.end;) {
      const auto [unknown, unknown_changes] = run_at(record.unknown, at);
      const auto [masked, masked_changes] = run_at(record.masked, at);
      std::uint64_t count = std::min({part.end, unknown_changes, masked_changes}) - at;
      if (unknown) {
        to.add_unknown(count, masked);
      } else {
        bytes_.seek(record.bases_offset + at / 4);
        const std::string_view packed = bytes_.take((at % 4 + count + 3) / 4);
        count = std::min(count, 4 * packed.size() - at % 4);
        to.add_packed(reinterpret_cast<const std::uint8_t*>(packed.data()), at % 4, count,
                      two_bit_code, masked);
      }
      at += count;
    }
  }

  byte_cursor bytes_;
  bool seekable_;
  record_sink& sink_;
  bool big_endian_ = false;
  std::vector<std::uint64_t> offsets_;  ///< Of the records, sorted.
};

}  // namespace

bool is_two_bit(std::string_view head) {
  return head.starts_with(little_endian_signature) || head.starts_with(big_endian_signature);
}

void parse_two_bit(const block_source& blocks, const raw_file* file, record_sink& sink) {
  two_bit_parser(blocks, file, sink).parse();
}

}  // namespace dnadice
