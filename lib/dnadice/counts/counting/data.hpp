#pragma once

#include "dnadice/counts/counting/word_counter.hpp"
#include "dnadice/sequence/reader.hpp"

namespace dnadice::counts {

struct data_options {
  read_options reading = {};
  /// What to count in sequence, if not what the model asks for.
  std::optional<tally> chosen = {};
  table_layout layout = {};
};

/// One table, or any number of sequence files. `-` is standard input.
data_source open_data(const std::vector<std::string>& paths, const data_options& options);

/// Sequence in memory. Its columns can be counted only if it has kept its dashes.
data_source open_data(genome sequence, const std::optional<tally>& chosen = {});

/// Streams sequence files as counting `what` needs them.
genome_stream open_sequence(const std::vector<std::string>& paths, const tally& what,
                            const data_options& options);

/// Numbers parted by commas or spaces, in rows parted by semicolons, as in "4,2;2,4".
/// Messages call them `source`.
table parse_counts(std::string_view text, const std::string& source);

}  // namespace dnadice::counts
