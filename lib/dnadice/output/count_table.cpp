#include "dnadice/output/count_table.hpp"

#include <charconv>
#include <utility>

namespace dnadice::output {
namespace {

/// Each after a tab.
void write_whole_numbers(output_file& out, std::span<const std::uint64_t> numbers) {
  constexpr std::size_t widest = 21;
  for (const std::uint64_t number : numbers) {
    char* at = out.reserve(widest);
    *at = '\t';
    out.advance_to(std::to_chars(at + 1, at + widest, number).ptr);
  }
}

void write_word(output_file& out, std::size_t index, std::size_t letters) {
  char* at = out.reserve(letters);
  for (std::size_t left = letters; left-- > 0;) *at++ = "ACGT"[index >> (2 * left) & 3];
  out.advance_to(at);
}

}  // namespace

void write_counts(output_file& out, std::span<const std::uint64_t> counts,
                  const counts::tally& what) {
  const bool list = what.of == counts::tally::unit::words;
  const std::size_t width = list ? 1 : 4;
  const std::size_t letters = counts::word_length(counts.size() / width);
  out.write(list ? "word\tcount\n" : "first\tA\tC\tG\tT\n");
  for (std::size_t row = 0; row < counts.size() / width; ++row) {
    write_word(out, row, letters);
    write_whole_numbers(out, counts.subspan(row * width, width));
    out.write("\n");
  }
}

void part_counts_writer::write(const counts::counted_part& part) {
  if (!begun_) begin(counts::word_length(part.counts.size()));
  const std::uint64_t ends[] = {part.start, part.end};
  out_.write(part.record);
  write_whole_numbers(out_, ends);
  write_whole_numbers(out_, part.counts);
  out_.write("\n");
}

void part_counts_writer::begin(std::size_t letters) {
  if (std::exchange(begun_, true)) return;
  out_.write("record\tstart\tend");
  for (std::size_t word = 0; word < std::size_t{1} << (2 * letters); ++word) {
    out_.write("\t");
    write_word(out_, word, letters);
  }
  out_.write("\n");
}

}  // namespace dnadice::output
