#pragma once

#include <span>
#include <string>

#include "dnadice/align/batch.hpp"
#include "dnadice/output/output_file.hpp"

namespace dnadice::output {

enum class alignment_format { paf, sam, fasta, text, columns };

/// What comes before the first alignment. Names that SAM does not allow are an `error`.
void write_alignment_header(output_file& out, alignment_format format,
                            const align::pair_list& pairs);

std::string format_alignments(alignment_format format, std::span<const align::sequence_pair> pairs,
                              std::span<const align::aligned_pair> results);

/// The alignment in blocks of 60 columns, with coordinates from 1. `marks` has a character to set
/// under each column, or is empty.
std::string alignment_blocks(const align::sequence_pair& pair, const align::aligned_pair& result,
                             std::string_view marks);

}  // namespace dnadice::output
