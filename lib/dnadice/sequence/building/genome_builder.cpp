#include "dnadice/sequence/building/genome_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>

namespace dnadice {
namespace {

constexpr letter_class bases_of_either_case("ACGTU", true);
constexpr letter_class unmasked_bases("ACGTU", false);
constexpr letter_class masked_bases("acgtu", false);
constexpr letter_class unmasked_unknown("NX?", false);
constexpr letter_class masked_unknown("nx", false);

constexpr byte_code packed_bases_code = [] {
  byte_code code{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    for (unsigned i = 0; i < 4; ++i) code[byte][i] = (byte >> (2 * i)) & 3U;
  }
  return code;
}();

/// Whether there is an unknown base here, at the end of its run.
bool ends_unknown(std::string_view text, std::size_t at) {
  return is_unknown_base(text[at]) && at + 1 < text.size() && !is_unknown_base(text[at + 1]) &&
         bases_of(text[at + 1]) != 0;
}

}  // namespace

genome_builder::genome_builder(bool skip_masked, bool keep_dashes)
    : skip_masked_(skip_masked), keep_dashes_(keep_dashes) {}

record& genome_builder::begin_record(std::string_view name, std::uint64_t start, interval needed) {
  position_ = start;
  needed_ = needed;
  dashes_ = dots_ = ambiguous_ = 0;
  record& begun = built_.records.emplace_back();
  begun.name = name;
  begun.start = start;
  return begun;
}

void genome_builder::end_record() {
  settle_unknown();
  in_contig_ = false;
  built_.records.back().length = position_ - built_.records.back().start;
}

scanned_run genome_builder::add_text(std::string_view text) {
  scanned_run total;
  while (total.characters < text.size()) {
    const scanned_run run = add_run(text.substr(total.characters, longest_run));
    if (run.characters == 0) break;
    total.characters += run.characters;
    total.letters += run.letters;
    total.lines += run.lines;
  }
  return total;
}

/// Takes the characters at the front of `text` that are of one kind with the first.
scanned_run genome_builder::add_run(std::string_view text) {
  const char first = text.front();
  const letter_class& wanted = skip_masked_ ? unmasked_bases : bases_of_either_case;
  if (wanted.contains(first)) {
    settle_unknown();
    const scanned_run run = scan_run(text, wanted, stage_end());
    accept_staged(run.letters);
    return run;
  }
  if (first == '\n') return {1, 0, 1};
  if (text.starts_with("\r\n")) return {2, 0, 1};
  if (is_dash(first)) {
    const std::size_t count = std::min(text.find_first_not_of(first), text.size());
    add_dashes(position(), count);
    dashes_ += count;
    if (first == '.') dots_ += count;
    return {count, 0, 0};
  }
  if (!skip_masked_ && unknown_ == 0 && ends_unknown(text, 0)) return add_mixed(text);
  const bool masked = first >= 'a';
  if (is_unknown_base(first)) {
    const scanned_run run = scan_run(text, masked ? masked_unknown : unmasked_unknown, stage_end());
    add_unknown(run.letters, masked);
    return run;
  }
  const base_set bases = bases_of(first);
  if (bases == 0) return {};
  settle_unknown();
  if (std::has_single_bit(bases)) {
    const scanned_run run = scan_run(text, masked_bases, stage_end());
    add_gap(run.letters);
    return run;
  }
  if (!skip_masked_) return add_mixed(text);
  add_letter(bases, masked);
  ++ambiguous_;
  return {1, 1, 0};
}

/// Takes ambiguous letters with the few bases between them, and with no branch on which is which.
scanned_run genome_builder::add_mixed(std::string_view text) {
  constexpr std::size_t most = 256;
  constexpr unsigned recent_letters = 0x3FF;
  static constexpr std::array<std::uint8_t, 16> code_of = {0, 0, 1, 0, 2, 0, 0, 0, 3};
  struct placed {
    std::uint8_t place;
    base_set bases;
  };
  std::array<placed, most> letters;
  std::uint8_t* const codes = stage_end();
  std::size_t count = 0;
  std::size_t found = 0;
  std::size_t unknown = 0;
  for (unsigned odd = 0; count < std::min(most, text.size());) {
    base_set bases = bases_of(text[count]);
    if (bases == 0 || bases == any_base) {
      if (!ends_unknown(text, count)) break;
      bases = any_base;
      ++unknown;
    }
    codes[count] = code_of[bases];
    letters[found] = {static_cast<std::uint8_t>(count++), bases};
    odd = odd << 1 | static_cast<unsigned>((bases & (bases - 1)) != 0);
    found += odd & 1;
    if ((odd & recent_letters) == 0) break;
  }
  ambiguous_ += found - unknown;
  const std::uint64_t first = base_count();
  if (!accept_staged(count)) return {count, count, 0};
  for (const auto [place, bases] : std::span(letters).first(found)) {
    ambiguous_letter& letter = built_.ambiguous.emplace_back();
    letter.index = first + place;
    letter.bases = bases;
  }
  return {count, count, 0};
}

void genome_builder::add_packed(const std::uint8_t* bytes, std::uint64_t first, std::uint64_t count,
                                const byte_code& code, bool masked) {
  if (count == 0) return;
  settle_unknown();
  if (masked && skip_masked_) return add_gap(count);
  for (const std::uint64_t end = first + count; first < end;) {
    const std::size_t skipped = first % 4;
    const std::size_t piece = std::min<std::uint64_t>(end - first, longest_run - skipped);
    const std::uint8_t* const from = bytes + first / 4;
    std::uint8_t* const to = stage_end();
    std::memcpy(to, code[*from].data() + skipped, 4 - skipped);
    for (std::size_t i = 1; 4 * i < skipped + piece; ++i) {
      std::memcpy(to + (4 * i - skipped), code[from[i]].data(), 4);
    }
    accept_staged(piece);
    first += piece;
  }
}

void genome_builder::add_unknown(std::uint64_t count, bool masked) {
  for (auto i = unknown_; i < std::min(unknown_ + count, shortest_gap); ++i) {
    unknown_masked_[i] = masked;
  }
  unknown_ += count;
}

void genome_builder::add_symbols(std::span<const std::uint32_t> codes) {
  if (!codes.empty() && accept(codes.size()))
    built_.symbols.insert(built_.symbols.end(), codes.begin(), codes.end());
}

void genome_builder::add_record(const genome& source, std::size_t record, interval part) {
  const auto& whole = source.records[record];
  const std::uint64_t end = whole.start + whole.length;
  const bool all = part == interval{whole.start, end};
  auto& added = begin_record(whole.name, part.start);
  added.circular = whole.circular && all;
  added.remaining = whole.remaining + (end - part.end);
  added.alias = whole.alias;
  for (const contig& each : contigs_of(source, record, part.start, part.end)) {
    const contig piece = each.within(part.start, part.end);
    add_gap(piece.start - position_);
    if (!source.symbols.empty()) {
      add_symbols(std::span(source.symbols).subspan(piece.first, piece.length));
      continue;
    }
    for (const ambiguous_letter& letter : ambiguous_in(source, piece.first, piece.length)) {
      built_.ambiguous.push_back(letter);
      built_.ambiguous.back().index = base_count() + (letter.index - piece.first);
    }
    add_packed(source.bases.data(), piece.first, piece.length, packed_bases_code);
  }
  add_gap(part.end - position_);
  for (const dash_run& run : dashes_of(source, record)) {
    if (all || (run.before > part.start && run.before < part.end))
      add_dashes(run.before, run.length);
  }
  end_record();
}

genome genome_builder::take() {
  pack_stage();
  std::uint8_t last[16];
  std::fill(stage_end(), stage_.data() + 64, 0);
  pack_codes(stage_.data(), 64, last);
  std::memcpy(built_.bases.extend(staged_), last, (staged_ + 3) / 4);
  staged_ = 0;
  return std::exchange(built_, {});
}

void genome_builder::add_letter(base_set bases, bool masked) {
  if (masked && skip_masked_) return add_gap(1);
  *stage_end() = 0;
  if (!accept_staged(1)) return;
  ambiguous_letter& letter = built_.ambiguous.emplace_back();
  letter.index = base_count() - 1;
  letter.bases = bases;
}

void genome_builder::add_gap(std::uint64_t count) {
  position_ += count;
  in_contig_ = in_contig_ && count == 0;
}

void genome_builder::add_dashes(std::uint64_t before, std::uint64_t count) {
  if (!keep_dashes_) return;
  const std::size_t record = record_count() - 1;
  auto& runs = built_.dashes;
  if (runs.empty() || runs.back().record != record || runs.back().before != before) {
    runs.push_back({record, before, 0});
  }
  runs.back().length += count;
}

void genome_builder::settle_unknown() {
  const std::uint64_t count = std::exchange(unknown_, 0);
  if (count >= shortest_gap) return add_gap(count);
  for (std::uint64_t i = 0; i < count; ++i) add_letter(any_base, unknown_masked_[i]);
}

/// Makes the next `count` letters part of a contig, or of a gap if none of them is needed.
bool genome_builder::accept(std::size_t count) {
  if (position_ >= needed_.end || position_ + count <= needed_.start) {
    add_gap(count);
    return false;
  }
  if (!in_contig_) built_.contigs.push_back({record_count() - 1, position_, base_count(), 0});
  in_contig_ = true;
  built_.contigs.back().length += count;
  position_ += count;
  return true;
}

/// The same for the bases at `stage_end()`.
bool genome_builder::accept_staged(std::size_t count) {
  if (!accept(count)) return false;
  staged_ += count;
  if (staged_ >= longest_run / 2) pack_stage();
  return true;
}

/// Leaves fewer than 64 bases on the stage.
void genome_builder::pack_stage() {
  const std::size_t count = staged_ / 64 * 64;
  pack_codes(stage_.data(), count, built_.bases.extend(count));
  staged_ -= count;
  std::memmove(stage_.data(), stage_.data() + count, staged_);
}

std::string not_a_nucleotide(char character, std::string_view name) {
  const auto byte = static_cast<unsigned char>(character);
  if (byte < ' ' || byte > '~') {
    return fmt::format(
        "byte 0x{:02X} in record {} is not a nucleotide; {}", byte, name,
        byte > '~' ? "save the sequence as plain text" : "the file is damaged, or is not text");
  }
  const std::string fact = fmt::format("'{}' is not a nucleotide", character);
  if (std::isalpha(byte) != 0) {
    return fmt::format("{}; record {} looks like protein", fact, name);
  }
  if (byte == '<') return fmt::format("{}; record {} holds HTML markup", fact, name);
  return fmt::format("{}; in record {}, write N for an unknown base and - for none", fact, name);
}

}  // namespace dnadice
