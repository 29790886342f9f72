#include "dnadice/sequence/formats/formats.hpp"

#include <algorithm>

namespace dnadice {
namespace {

std::string_view first_text(std::string_view head) {
  if (head.starts_with(byte_order_mark)) head.remove_prefix(byte_order_mark.size());
  return trimmed(head, " \t\r\n");
}

bool is_genbank(std::string_view text) {
  const std::string_view first_line = text.substr(0, line_length(text));
  // NCBI's release files have a title page before their first record.
  return text.starts_with("LOCUS ") || text.starts_with("LOCUS\t") ||
         text.starts_with("LOCUS\xC2\xA0") ||
         (text.starts_with("GB") &&
          first_line.find("Genetic Sequence Data Bank") != std::string_view::npos);
}

/// Names the formats that are often taken for a genome. "chr" is made of IUPAC letters, so a BED
/// file would otherwise pass for a bare sequence.
void refuse_look_alike(std::string_view text, const record_sink& sink) {
  static constexpr std::pair<std::string_view, std::string_view> look_alikes[] = {
      {"chr", "BED or another table of positions, not sequence"},
      {"Chr", "BED or another table of positions, not sequence"},
      {"track ", "BED or another track, not sequence"},
      {"@HD\t", "SAM; pipe it through 'samtools fasta' and read '-'"},
      {"@SQ\t", "SAM; pipe it through 'samtools fasta' and read '-'"},
      {"##gff", "GFF, not sequence"},
      {"##fileformat=VCF", "VCF, not sequence"},
      {"ID   ", "EMBL or UniProt format; convert it to FASTA or GenBank"},
      {"CLUSTAL", "a Clustal alignment; save it as FASTA"},
      {"version https://git-lfs", "a Git LFS pointer; fetch the real file with 'git lfs pull'"}};
  for (const auto& [start, description] : look_alikes) {
    if (text.starts_with(start)) sink.fail(1, fmt::format("this looks like {}", description));
  }
}

}  // namespace

bool looks_like_sequence(std::string_view head) {
  std::string_view text = first_text(head);
  if (is_two_bit(head) || text.starts_with('@') || is_genbank(text)) return true;
  while (text.starts_with(';') || text.starts_with('#')) {
    text = first_text(text.substr(line_length(text)));
  }
  const auto letter_or_space = [](char each) {
    return bases_of(each) != 0 || each == ' ' || each == '\r' || each == '\n';
  };
  return text.starts_with('>') || (!text.empty() && std::ranges::all_of(text, letter_or_space));
}

void parse_any_format(const block_source& blocks, record_sink& sink) {
  std::string_view head = blocks();
  const block_source again = [&] { return head.empty() ? blocks() : std::exchange(head, {}); };
  if (is_two_bit(head)) return parse_two_bit(again, nullptr, sink);
  const std::string_view text = first_text(head);
  refuse_look_alike(text, sink);
  if (text.starts_with('@')) return parse_fastq(again, sink);
  if (is_genbank(text)) return parse_genbank(again, sink);
  parse_fasta(again, sink);
}

}  // namespace dnadice
