#pragma once

// One parser for each format of sequence file. `read_genome` chooses among them by content.

#include "dnadice/sequence/input_file.hpp"
#include "dnadice/sequence/record_sink.hpp"

namespace dnadice {

/// FASTA in any spelling, or a bare sequence. The result does not depend on where blocks end.
void parse_fasta(const block_source& blocks, record_sink& sink);

}  // namespace dnadice
