#pragma once

// One parser for each format of sequence file.

#include "dnadice/sequence/building/record_sink.hpp"
#include "dnadice/sequence/formats/text_lines.hpp"
#include "dnadice/support/input_file.hpp"

namespace dnadice {

/// FASTA in any spelling. The result does not depend on where blocks end.
void parse_fasta(const block_source& blocks, record_sink& sink);
inline bool begins_comment(char first) { return first == ';' || first == '#' || first == '!'; }
/// Says what is wrong with letters that precede a first header.
std::string text_before_header(std::uint64_t header_line);
/// Whether a FASTA header has `circular=true` or `[topology=circular]`.
bool describes_a_ring(std::string_view description);
/// The FASTA that follows the features of a GFF3 file.
void parse_gff3(const block_source& blocks, record_sink& sink);
/// One sequence without a header. Text that could be anything else is refused.
void parse_headerless(const block_source& blocks, record_sink& sink);
/// FASTA or headerless text in an alphabet other than DNA.
void parse_symbols(const block_source& blocks, record_sink& sink);

void parse_fastq(const block_source& blocks, record_sink& sink);
void parse_genbank(const block_source& blocks, record_sink& sink);
void parse_embl(const block_source& blocks, record_sink& sink);

/// Whether it is the numbers of rows and of columns, and at most option letters.
bool is_phylip_header(std::string_view line);
/// Sequential or interleaved, with strict or relaxed names.
void parse_phylip(const block_source& blocks, record_sink& sink);
void parse_clustal(const block_source& blocks, record_sink& sink);
void parse_stockholm(const block_source& blocks, record_sink& sink);
/// The blocks end to end, with a record for each species.
void parse_maf(const block_source& blocks, record_sink& sink);

bool is_two_bit(std::string_view head);
/// UCSC's 2bit. If `file` is given, only what is needed is read from it, and `blocks` is not used.
void parse_two_bit(const block_source& blocks, const raw_file* file, record_sink& sink);

/// Reads the regions of a FASTA file through its `.fai` index, and `.gzi` if it is BGZF. Returns
/// false, with nothing added, if there is no index that fits the file.
bool read_indexed_fasta(const input_file& file, record_sink& sink);

/// Chooses among the parsers that read through, by the first block.
void parse_any_format(const block_source& blocks, record_sink& sink);

}  // namespace dnadice
