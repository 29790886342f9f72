#include "dnadice/output/fasta.hpp"

namespace dnadice::output {

fasta_writer::fasta_writer(output_file& out, std::string_view title) : out_(out) {
  out_.print(">{}\n", title);
}

void fasta_writer::write(std::string_view letters) {
  constexpr std::size_t width = 60;
  while (!letters.empty()) {
    const std::string_view part = letters.substr(0, width - column_);
    out_.write(part);
    letters.remove_prefix(part.size());
    column_ += part.size();
    if (column_ == width) finish();
  }
}

void fasta_writer::finish() {
  if (column_ > 0) out_.write("\n");
  column_ = 0;
}

void write_fasta(output_file& out, std::string_view title, std::string_view letters) {
  fasta_writer record(out, title);
  record.write(letters);
  record.finish();
}

}  // namespace dnadice::output
