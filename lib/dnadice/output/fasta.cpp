#include "dnadice/output/fasta.hpp"

namespace dnadice::output {

constexpr std::size_t fasta_width = 60;
constexpr std::size_t words_per_line = 20;

fasta_writer::fasta_writer(output_file& out, std::string_view title) : out_(out) {
  out_.print(">{}\n", title);
}

void fasta_writer::write(std::string_view letters) {
  while (!letters.empty()) {
    const std::string_view part = letters.substr(0, fasta_width - column_);
    out_.write(part);
    letters.remove_prefix(part.size());
    column_ += part.size();
    if (column_ == fasta_width) finish();
  }
}

void fasta_writer::write(const alphabet& letters, std::span<const std::uint32_t> codes) {
  const bool words = letters.has_words();
  for (const std::uint32_t code : codes) {
    if (words && column_ > 0) out_.write(" ");
    out_.write(code == missing_symbol ? letters.missing.at(0) : letters.symbols.at(code));
    if (++column_ == (words ? words_per_line : fasta_width)) finish();
  }
}

void fasta_writer::finish() {
  if (column_ > 0) out_.write("\n");
  column_ = 0;
}

std::string fasta_record(std::string_view title, std::string_view letters) {
  std::string text = fmt::format(">{}\n", title);
  for (std::size_t first = 0; first < letters.size(); first += fasta_width)
    text.append(letters.substr(first, fasta_width)) += '\n';
  return text;
}

}  // namespace dnadice::output
