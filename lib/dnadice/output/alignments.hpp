#pragma once

#include <span>
#include <string>

#include "dnadice/align/batch.hpp"

namespace dnadice::output {

enum class alignment_format { paf, sam, fasta, text, columns, scores };

/// What comes before the first alignment. For SAM it reads the targets, and two different ones of
/// one name are an `error`.
std::string alignment_header(alignment_format format, align::pair_source& pairs);

/// `weights` gives the units of the scores.
std::string format_alignments(alignment_format format, const align::scores& weights,
                              std::span<const align::sequence_pair> pairs,
                              std::span<const align::aligned_pair> results);

/// The alignment in blocks of 60 columns, with coordinates from 1. `marks` has a character to set
/// under each column, or is empty.
std::string alignment_blocks(const align::sequence_pair& pair, const align::aligned_pair& result,
                             std::string_view marks);

}  // namespace dnadice::output
