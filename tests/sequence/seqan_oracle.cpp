#include "sequence/seqan_oracle.hpp"

// Clang cannot parse the I/O of SeqAn3 3.2, so clang-tidy is shown none of this file.
#ifndef __clang_analyzer__

#include <seqan3/alphabet/nucleotide/dna15.hpp>
#include <seqan3/io/sequence_file/format_fasta.hpp>

#include <sstream>

namespace dnadice::testing {

std::vector<named_letters> read_with_seqan(const std::string& fasta) {
  struct reader : seqan3::format_fasta {
    using format_fasta::read_sequence_record;
  };
  std::istringstream stream(fasta);
  std::vector<named_letters> records;
  for (std::streampos position; stream.peek() != EOF;) {
    std::vector<seqan3::dna15> sequence;
    auto& [name, text] = records.emplace_back();
    reader().read_sequence_record(stream, seqan3::sequence_file_input_options<seqan3::dna15>(),
                                  position, sequence, name, std::ignore);
    for (const seqan3::dna15 letter : sequence) text += letter.to_char();
  }
  return records;
}

}  // namespace dnadice::testing

#endif
