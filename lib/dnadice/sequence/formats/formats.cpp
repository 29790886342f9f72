#include "dnadice/sequence/formats/formats.hpp"

#include <algorithm>
#include <array>

namespace dnadice {
namespace {

using parser = void (*)(const block_source&, record_sink&);

std::string_view first_text(std::string_view head) {
  for (;;) {
    head = trimmed(head, " \t\r\n\v\f\x1A");
    if (head.starts_with(byte_order_mark)) {
      head.remove_prefix(byte_order_mark.size());
    } else if (head.starts_with(no_break_space)) {
      head.remove_prefix(no_break_space.size());
    } else {
      return head;
    }
  }
}

std::string_view after_line(std::string_view text) {
  return first_text(text.substr(line_length(text)));
}

std::string_view after_comments(std::string_view text) {
  while (!text.empty() && begins_comment(text.front())) text = after_line(text);
  return text;
}

/// Enough of it to tell a format.
std::string first_line(std::string_view text) {
  text = text.substr(0, 256);
  return with_plain_blanks(text.substr(0, line_length(text)));
}

/// A table may also begin with two numbers, but its lines end in numbers too.
bool is_phylip(std::string_view text) {
  if (!is_phylip_header(first_line(text))) return false;
  for (int line = 0; line < 2; ++line) {
    text = after_line(text);
    const std::string_view row = trimmed(text.substr(0, line_length(text)));
    const std::size_t last = row.find_last_not_of(" \t0123456789");
    const bool one_number =
        last < row.size() &&
        trimmed(row.substr(last + 1)).find_first_of(" \t") == std::string_view::npos;
    if (one_number && row[last] != '.' && is_sequence_character(row[last])) return true;
    if (row.ends_with('.') || (!row.empty() && row.back() >= 'A')) return true;
  }
  return false;
}

/// Whether the first line has the nine columns of GFF, with positions and a strand in their places.
bool is_gff_feature(std::string_view text) {
  std::string_view line = text.substr(0, line_length(text));
  std::array<std::string_view, 8> cells;
  for (std::string_view& cell : cells) {
    cell = line.substr(0, line.find('\t'));
    if (cell.size() == line.size()) return false;
    line.remove_prefix(cell.size() + 1);
  }
  return is_digits(cells[3]) && is_digits(cells[4]) &&
         (cells[6] == "+" || cells[6] == "-" || cells[6] == ".");
}

/// Nothing for text without a header.
parser parser_of(std::string_view head) {
  const std::string_view text = first_text(head);
  if (text.starts_with('>')) return parse_fasta;
  if (text.starts_with('@')) return parse_fastq;
  const std::string title = first_line(text);
  const auto mentions = [&](std::string_view words) {
    return title.find(words) != std::string::npos;
  };
  // NCBI's release files have a title page before their first record.
  if (title.starts_with("LOCUS ") ||
      (title.starts_with("GB") && mentions("Genetic Sequence Data Bank")))
    return parse_genbank;
  if (title.starts_with("ID   ")) return parse_embl;
  if (title.starts_with('#') && mentions("STOCKHOLM 1.")) return parse_stockholm;
  if (title.starts_with("##gff")) return parse_gff3;
  const std::string_view body = after_comments(text);
  if (body.starts_with('>')) return parse_fasta;
  if (is_gff_feature(body)) return parse_gff3;
  if (title.starts_with("CLUSTAL") ||
      (body == text && (mentions("multiple sequence alignment") || mentions("ClustalW format"))))
    return parse_clustal;
  if (title.starts_with("##maf") || first_line(body).starts_with("a score=") ||
      (trimmed(first_line(body)) == "a" && first_line(after_line(body)).starts_with("s ")) ||
      (title.starts_with("track ") && after_line(text).starts_with("##maf")))
    return parse_maf;
  if (is_phylip(text)) return parse_phylip;
  // The comments go on beyond the first block.
  return body.empty() && !text.empty() ? parse_fasta : nullptr;
}

/// What a file of sequences is, if its format is known and not read.
std::string_view unread_format(std::string_view text) {
  const std::string title = in_lower_case(first_line(text));
  if (title.starts_with("#mega") &&
      title.find_first_not_of(" v0123456789.", 5) == std::string::npos)
    return "MEGA's format; export the alignment as FASTA or PHYLIP";
  if (title.starts_with("#nexus")) return "NEXUS; export the alignment as FASTA or PHYLIP";
  if (title.starts_with("!!na_") || title.starts_with("!!aa_") || title.starts_with("pileup") ||
      (!title.starts_with('>') && title.find(" msf: ") != std::string::npos))
    return "GCG's format (MSF); convert it to FASTA";
  if (title.starts_with("#formatversion mauve")) return "Mauve's XMFA; convert it to MAF or FASTA";
  for (const std::string_view type : {">P1;", ">F1;", ">DL;", ">DC;", ">RL;", ">RC;"}) {
    if (text.starts_with(type)) return "PIR (NBRF); convert it to FASTA";
  }
  return {};
}

/// The same for other files that are often taken for a genome.
std::string_view look_alike(std::string_view text) {
  static constexpr std::pair<std::string_view, std::string_view> look_alikes[] = {
      {"chr", "BED or another table of positions, not sequence"},
      {"Chr", "BED or another table of positions, not sequence"},
      {"track ", "BED or another track, not sequence"},
      {"@HD\t", "SAM; pipe it through 'samtools fasta' and read '-'"},
      {"@SQ\t", "SAM; pipe it through 'samtools fasta' and read '-'"},
      {"##fileformat=VCF", "VCF, not sequence"},
      {"version https://git-lfs", "a Git LFS pointer; fetch the real file with 'git lfs pull'"}};
  for (const auto& [start, description] : look_alikes) {
    if (text.starts_with(start)) return description;
  }
  return unread_format(text);
}

}  // namespace

bool looks_like_sequence(std::string_view head) {
  const std::string_view text = first_text(head);
  if (is_two_bit(head) || !unread_format(text).empty()) return true;
  const std::string_view body = after_comments(text);
  if (body.empty()) return false;
  // A table's first column may be headed "ID".
  const parser chosen = parser_of(head);
  if (chosen == parse_embl) return first_line(text).find(';') != std::string::npos;
  return chosen != nullptr || std::ranges::all_of(body, [](char each) {
           return bases_of(each) != 0 || each == ' ' || each == '\r' || each == '\n';
         });
}

void parse_any_format(const block_source& blocks, record_sink& sink) {
  std::string_view head = blocks();
  const block_source again = [&] { return head.empty() ? blocks() : std::exchange(head, {}); };
  if (!sink.options().alphabet.is_dna()) return parse_symbols(again, sink);
  if (is_two_bit(head)) return parse_two_bit(again, nullptr, sink);
  const parser chosen = parser_of(head);
  const std::string_view other = look_alike(first_text(head));
  if (!other.empty() && chosen != parse_maf && chosen != parse_gff3)
    sink.fail(1, fmt::format("this looks like {}", other));
  (chosen != nullptr ? chosen : parse_headerless)(again, sink);
}

}  // namespace dnadice
