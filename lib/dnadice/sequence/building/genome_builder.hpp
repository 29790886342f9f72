#pragma once

#include <array>
#include <string_view>

#include "dnadice/sequence/building/packer.hpp"
#include "dnadice/sequence/genome.hpp"
#include "dnadice/sequence/intervals/interval.hpp"

namespace dnadice {

/// The four bases, 0 to 3, that each value of a byte stands for.
using byte_code = std::array<std::array<std::uint8_t, 4>, 256>;

/// Makes a genome record by record. What letters, case and runs of N mean is decided here alone.
class genome_builder {
 public:
  explicit genome_builder(bool skip_masked = false, bool keep_dashes = false);

  /// Letters outside `needed` may be stored as gaps, to save their memory.
  /// The caller may set the other facts of the result, until the next record begins.
  record& begin_record(std::string_view name, std::uint64_t start = 0, interval needed = {});
  void end_record();

  /// Takes what `is_sequence_character` accepts, and LF or CRLF line ends, and stops at any other
  /// character.
  scanned_run add_text(std::string_view text);
  /// Adds the bases [first, first + count) of `bytes`.
  void add_packed(const std::uint8_t* bytes, std::uint64_t first, std::uint64_t count,
                  const byte_code& code, bool masked = false);
  /// Adds a run of N.
  void add_unknown(std::uint64_t count, bool masked);
  /// Adds codes of an alphabet other than DNA.
  void add_symbols(std::span<const std::uint32_t> codes);
  /// Adds a part of another genome's record as a record.
  void add_record(const genome& source, std::size_t record, interval part);

  /// The coordinate of the next letter.
  std::uint64_t position() const { return position_ + unknown_; }
  std::uint64_t base_count() const { return built_.bases.size() + staged_ + built_.symbols.size(); }
  /// Of the current record. Dots count among the dashes too.
  std::uint64_t dash_count() const { return dashes_; }
  std::uint64_t dot_count() const { return dots_; }
  /// Of the current record: the letters that stand for two or three bases.
  std::uint64_t ambiguous_count() const { return ambiguous_; }
  std::size_t record_count() const { return built_.records.size(); }

  /// The records ended so far. The builder starts afresh.
  genome take();

 private:
  /// Letters are taken in runs of at most this many, so that they stay in the first-level cache.
  static constexpr std::size_t longest_run = 16384;

  scanned_run add_run(std::string_view text);
  scanned_run add_mixed(std::string_view text);
  void add_letter(base_set bases, bool masked);
  void add_gap(std::uint64_t count);
  void add_dashes(std::uint64_t before, std::uint64_t count);
  void settle_unknown();
  std::uint8_t* stage_end() { return stage_.data() + staged_; }
  bool accept(std::size_t count);
  bool accept_staged(std::size_t count);
  void pack_stage();

  bool skip_masked_;
  bool keep_dashes_;
  genome built_;
  interval needed_;
  std::uint64_t position_ = 0;
  std::uint64_t dashes_ = 0;
  std::uint64_t dots_ = 0;
  std::uint64_t ambiguous_ = 0;
  bool in_contig_ = false;
  // A run of N waits here until it is known whether it is long enough to be a gap.
  std::uint64_t unknown_ = 0;
  std::array<bool, shortest_gap> unknown_masked_{};
  // Bases wait here, one to a byte, until they are packed in bulk.
  std::size_t staged_ = 0;
  alignas(64) std::array<std::uint8_t, 2 * longest_run + packer_slack> stage_{};
};

/// Whether it marks a space in a row of an alignment.
inline bool is_dash(char character) {
  return character == '-' || character == '.' || character == '~' || character == '*';
}

/// Whether it is N, or what masking programs and phylogenetics write for N.
inline bool is_unknown_base(char character) {
  return (character | 0x20) == 'n' || (character | 0x20) == 'x' || character == '?';
}

inline bool is_sequence_character(char character) {
  return bases_of(character) != 0 || is_unknown_base(character) || is_dash(character);
}

/// Says why `character` cannot be part of the record `name`.
std::string not_a_nucleotide(char character, std::string_view name);

}  // namespace dnadice
