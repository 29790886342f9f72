#pragma once

#include "dnadice/counts/model.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice::counts {

/// Words, and the columns of an alignment, have at most this many letters.
inline constexpr std::size_t most_letters = 12;

/// Counts words or pairs. One that would cross a gap or hold an ambiguous letter is left out.
class word_counter {
 public:
  explicit word_counter(const tally& what);

  /// The letters of each thing counted; there are 4 to that power of counts.
  std::size_t letters() const { return what_.of == tally::unit::pairs ? 2 : what_.length; }

  /// Adds those that lie wholly within the coordinates [start, end) of a record.
  void add(const genome& sequences, std::size_t record, std::uint64_t start, std::uint64_t end);
  /// Adds all, with threads.
  void add(const genome& sequences);

  /// Writes the counts in alphabetical order, and starts again from 0.
  void take(std::span<std::uint64_t> counts);

  /// The counts themselves, in the order of `packed_bases::window`.
  std::span<std::uint64_t> by_packed_word() { return counts_; }

 private:
  std::uint64_t span() const { return what_.length + (what_.of == tally::unit::pairs); }
  void add_run(const packed_bases& bases, std::uint64_t first, std::uint64_t end);
  /// For runs in which every base starts a word. Returns how far it got.
  std::uint64_t add_by_fours(const packed_bases& bases, std::uint64_t first, std::uint64_t end);

  tally what_;
  std::vector<std::uint64_t> counts_;
};

/// Adds how often A, C, G and T stand at the indices [first, end).
void count_letters(const packed_bases& bases, std::uint64_t first, std::uint64_t end,
                   std::span<std::uint64_t> counts);

/// Gives the batches of an input, one after another.
using genome_stream = std::function<void(const std::function<void(genome&)>&)>;

struct total_counts {
  std::vector<std::uint64_t> counts;  ///< In alphabetical order.
  std::vector<std::string> records;   ///< Of columns: those of the first alignment, in turn.
};

total_counts count_all(const genome_stream& input, const tally& what);

/// A record or a window, and its counts in alphabetical order.
struct counted_part {
  std::string_view record;
  std::uint64_t start;
  std::uint64_t end;
  std::span<const std::uint64_t> counts;
};

/// Counts each record, or if `window` is not 0, each window that is not all gap.
void count_parts(const genome_stream& input, const tally& what, std::uint64_t window,
                 const std::function<void(const counted_part&)>& visit);

/// Counts in the shape that `tally::of` describes, with names.
table count_table(const genome_stream& input, const tally& what, const std::string& source);

}  // namespace dnadice::counts
