#include "dnadice/support/gzip.hpp"

#include <isa-l/igzip_lib.h>

#include <array>
#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice {
namespace {

void point(inflate_state& state, std::string_view from, std::span<std::uint8_t> to) {
  state.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(from.data()));
  state.avail_in = from.size();
  state.next_out = to.data();
  state.avail_out = to.size();
  state.crc_flag = ISAL_GZIP_NO_HDR_VER;
}

struct bgzf_block {
  std::string_view body;            ///< All after the header.
  std::span<std::uint8_t> content;  ///< Where it is to be inflated.
};

/// Takes a block off `input` and its place off `room`, if both are there in full.
std::optional<bgzf_block> take_bgzf_block(std::string_view& input, std::span<std::uint8_t>& room) {
  constexpr std::size_t header_size = 18;
  if (input.size() < bgzf_end_marker.size() || !input.starts_with(bgzf_end_marker.substr(0, 4)) ||
      input.substr(10, 6) != bgzf_end_marker.substr(10, 6)) {
    return std::nullopt;
  }
  const std::size_t stored = little_endian(input.substr(16, 2)) + 1;
  if (stored < bgzf_end_marker.size() || stored > input.size()) return std::nullopt;
  const std::size_t size = little_endian(input.substr(stored - 4, 4));
  if (size > room.size()) return std::nullopt;
  const bgzf_block block{input.substr(header_size, stored - header_size), room.first(size)};
  input.remove_prefix(stored);
  room = room.subspan(size);
  return block;
}

bool inflate_bgzf_block(const bgzf_block& block) {
  inflate_state state;
  isal_inflate_init(&state);
  point(state, block.body, block.content);
  return isal_inflate_stateless(&state) == ISAL_DECOMP_OK && state.avail_in == 0 &&
         state.avail_out == 0;
}

/// Follows RFC 1952. ISA-L inflates and checks each member's body; the headers are read here,
/// because they tell BGZF from gzip, and ISA-L 2.30 cannot resume one that spans two blocks.
class gzip_reader {
 public:
  gzip_reader(std::string_view head, block_source rest, std::string source)
      : input_(head), blocks_(std::move(rest)), source_(std::move(source)) {
    isal_inflate_init(&state_);
  }

  std::string_view next() {
    std::size_t filled = 0;
    while (filled < enough_output) {
      if (!in_member_) filled += inflate_whole_blocks(filled);
      if (filled >= enough_output || (!in_member_ && !begin_member())) break;
      filled += inflate_some(filled);
    }
    return {reinterpret_cast<const char*>(output_.data()), filled};
  }

 private:
  static constexpr std::size_t enough_output = 256 << 10;

  [[noreturn]] void truncated(std::string_view symptom) const {
    throw error("{}: truncated {} file: {}; download or copy it again", source_,
                bgzf_ ? "BGZF (gzip)" : "gzip", symptom);
  }

  [[noreturn]] void corrupt(std::string_view symptom) const {
    throw error("{}: corrupt {} file: {}; download or copy it again", source_,
                bgzf_ ? "BGZF (gzip)" : "gzip", symptom);
  }

  bool has_input() {
    if (input_.empty()) input_ = blocks_();
    return !input_.empty();
  }

  /// A little-endian field of a header.
  unsigned field(unsigned size) {
    unsigned value = 0;
    for (unsigned i = 0; i < size; ++i) {
      if (!has_input()) truncated("it ends inside a header");
      value |= static_cast<unsigned>(static_cast<unsigned char>(input_.front())) << (8 * i);
      input_.remove_prefix(1);
    }
    return value;
  }

  bool begin_member() {
    // Tape and some transfers pad a file with zeros. Zeros before more data are a hole in it.
    bool padded = false;
    for (; has_input() && input_.front() == 0; padded = true) input_.remove_prefix(1);
    if (!has_input()) {
      if (needs_end_marker_) truncated("its end-of-file marker is missing");
      return false;
    }
    if (padded || field(2) != 0x8B1F) corrupt("other data follows the compressed data");
    read_header();
    isal_inflate_reset(&state_);
    in_member_ = true;
    return true;
  }

  void read_header() {
    enum : unsigned { checksum = 2, extra = 4, file_name = 8, comment = 16, reserved = 0xE0 };
    const unsigned method = field(1);
    const unsigned flags = field(1);
    if (method != 8 || (flags & reserved) != 0) corrupt("a header is not valid");
    field(4);  // Time.
    field(2);  // Level and operating system.
    std::string extras((flags & extra) != 0 ? field(2) : 0, 0);
    for (char& byte : extras) byte = static_cast<char>(field(1));
    const bool bgzf = extras.starts_with("BC\x02");
    if (needs_end_marker_ && !bgzf) truncated("its end-of-file marker is missing");
    bgzf_ = bgzf;
    for (const unsigned text : {file_name, comment}) {
      while ((flags & text) != 0 && field(1) != 0) continue;
    }
    if ((flags & checksum) != 0) field(2);
  }

  /// BGZF blocks state their sizes, so those at hand are inflated side by side. If one of them is
  /// not in order, all are left to `inflate_some`, which says what is wrong.
  std::size_t inflate_whole_blocks(std::size_t filled) {
    std::vector<bgzf_block> blocks;
    std::string_view rest = input_;
    std::span<std::uint8_t> room = std::span(output_).subspan(filled);
    while (const std::optional<bgzf_block> block = take_bgzf_block(rest, room))
      blocks.push_back(*block);
    std::atomic<bool> sound = !blocks.empty();
    parallel_for(blocks.size(), [&](std::size_t index) {
      if (!inflate_bgzf_block(blocks[index])) sound = false;
    });
    if (!sound) return 0;
    input_ = rest;
    bgzf_ = true;
    needs_end_marker_ = !blocks.back().content.empty();
    return output_.size() - filled - room.size();
  }

  std::size_t inflate_some(std::size_t filled) {
    const bool starved = !has_input();
    point(state_, input_, std::span(output_).subspan(filled));
    const int status = isal_inflate(&state_);
    if (status == ISAL_INCORRECT_CHECKSUM) corrupt("the data does not match its checksum");
    if (status != ISAL_DECOMP_OK) corrupt("the compressed data is not valid");
    input_.remove_prefix(input_.size() - state_.avail_in);
    const std::size_t produced = output_.size() - filled - state_.avail_out;
    if (state_.block_state == ISAL_BLOCK_FINISH) {
      in_member_ = false;
      needs_end_marker_ = bgzf_ && state_.total_out != 0;
    } else if (starved && produced == 0) {
      truncated("it ends in the middle of the compressed data");
    }
    return produced;
  }

  std::string_view input_;
  block_source blocks_;
  std::string source_;
  bool in_member_ = false;
  bool bgzf_ = false;
  bool needs_end_marker_ = false;
  inflate_state state_;
  std::array<std::uint8_t, 1 << 20> output_;
};

}  // namespace

block_source inflated(std::string_view head, block_source rest, std::string source) {
  return [reader = std::make_shared<gzip_reader>(head, std::move(rest), std::move(source))] {
    return reader->next();
  };
}

}  // namespace dnadice
