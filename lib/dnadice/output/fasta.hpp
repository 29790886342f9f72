#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "dnadice/output/output_file.hpp"
#include "dnadice/sequence/alphabet.hpp"

namespace dnadice::output {

/// Writes one FASTA record piece by piece, in lines of 60 letters.
class fasta_writer {
 public:
  /// `title` is the name, and any description after a space.
  fasta_writer(output_file& out, std::string_view title, const alphabet& symbols = {});
  /// In an alphabet of words spaces part them, and twenty go to a line.
  void write(std::string_view letters);
  /// Ends the last line.
  void finish();

 private:
  output_file& out_;
  bool is_dna_;
  bool has_words_;
  std::size_t column_ = 0;
};

std::string fasta_record(std::string_view title, std::string_view letters);

}  // namespace dnadice::output
