#pragma once

#include "dnadice/counts/counting/word_counter.hpp"
#include "dnadice/output/output_file.hpp"

namespace dnadice::output {

/// Words as a list. Pairs and columns as a table whose columns are the last letter.
void write_counts(output_file& out, std::span<const std::uint64_t> counts,
                  const counts::tally& what);

/// Writes a row for each record or window, and a column for each word.
class part_counts_writer {
 public:
  explicit part_counts_writer(output_file& out) : out_(out) {}

  void write(const counts::counted_part& part);
  /// Writes the header, unless that is done.
  void begin(std::size_t letters);

 private:
  output_file& out_;
  bool begun_ = false;
};

}  // namespace dnadice::output
