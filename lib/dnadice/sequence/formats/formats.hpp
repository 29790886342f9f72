#pragma once

// One parser for each format of sequence file.

#include "dnadice/sequence/building/record_sink.hpp"
#include "dnadice/support/input_file.hpp"

namespace dnadice {

inline constexpr std::string_view no_break_space = "\xC2\xA0";

/// FASTA in any spelling, or a bare sequence. The result does not depend on where blocks end.
void parse_fasta(const block_source& blocks, record_sink& sink);

void parse_fastq(const block_source& blocks, record_sink& sink);
void parse_genbank(const block_source& blocks, record_sink& sink);

bool is_two_bit(std::string_view head);
/// UCSC's 2bit. If `file` is given, only what is needed is read from it, and `blocks` is not used.
void parse_two_bit(const block_source& blocks, const raw_file* file, record_sink& sink);

/// Reads the regions of a FASTA file through its `.fai` index, and `.gzi` if it is BGZF. Returns
/// false, with nothing added, if there is no index that fits the file.
bool read_indexed_fasta(const input_file& file, record_sink& sink);

/// Chooses among the parsers that read through, by the first block.
void parse_any_format(const block_source& blocks, record_sink& sink);

}  // namespace dnadice
