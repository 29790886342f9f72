#include "dnadice/output/fasta.hpp"

#include <algorithm>

namespace dnadice::output {

constexpr std::size_t fasta_width = 60;
constexpr std::size_t words_per_line = 20;

fasta_writer::fasta_writer(output_file& out, std::string_view title, const alphabet& symbols)
    : out_(out), is_dna_(symbols.is_dna()), has_words_(symbols.has_words()) {
  out_.print(">{}\n", title);
}

void fasta_writer::write(std::string_view letters) {
  const auto continues = [](char byte) { return (byte & 0xc0) == 0x80; };
  while (!letters.empty()) {
    // All of a line's bases at once, or else one word or one character of UTF-8.
    const std::size_t size =
        is_dna_      ? std::min(fasta_width - column_, letters.size())
        : has_words_ ? std::min(letters.find(' '), letters.size())
                     : std::ranges::find_if_not(letters.substr(1), continues) - letters.begin();
    if (has_words_ && column_ > 0) out_.write(" ");
    out_.write(letters.substr(0, size));
    letters.remove_prefix(std::min(size + (has_words_ ? 1 : 0), letters.size()));
    column_ += is_dna_ ? size : 1;
    if (column_ == (has_words_ ? words_per_line : fasta_width)) finish();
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
