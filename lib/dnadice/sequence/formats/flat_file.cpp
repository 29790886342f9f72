// GenBank and EMBL: a record is a first line, annotation, numbered lines of letters, and "//".

#include "dnadice/sequence/formats/formats.hpp"

namespace dnadice {
namespace {

/// What a record says of itself before its letters.
struct flat_header {
  std::string name;
  std::string alias = {};
  std::string length = {};  ///< As written. Empty if it is not given, or is fused.
  /// A long name leaves no blank before the length, so only the letters tell where it ends.
  bool length_is_fused = false;
  bool circular = false;
};

struct flat_format {
  std::string_view name;
  std::string_view first_key;
  std::string_view sequence_key;
  flat_header (*read_first_line)(std::string_view);
  void (*read_annotation)(std::string_view key, std::string_view rest, flat_header&);
};

bool mentions_ring(std::string_view text) {
  return in_lower_case(text).find("circular") != std::string::npos;
}

/// "NAME 120 bp DNA circular", where editors write names with spaces.
flat_header read_locus(std::string_view locus) {
  std::string joined;
  std::string_view rest = locus;
  for (std::string_view word, last; !(word = take_word(rest)).empty(); last = word) {
    const bool has_unit = word.ends_with("bp") || word.ends_with("aa");
    const std::string_view number = word.size() == 2 ? last : word.substr(0, word.size() - 2);
    if (has_unit && !joined.empty() &&
        is_digits(word.size() == 2 ? last.substr(last.size() - 1) : number)) {
      flat_header header{.name = joined, .circular = mentions_ring(rest)};
      header.length_is_fused = !is_digits(number) || (word.size() == 2 && joined == number);
      if (header.length_is_fused) return header;
      header.length = number;
      if (word.size() == 2) header.name.resize(joined.size() - number.size() - 1);
      return header;
    }
    joined.append(joined.empty() ? "" : "_").append(word);
  }
  const std::string_view name = take_word(locus);
  return {.name = std::string(name), .circular = mentions_ring(locus)};
}

void read_genbank_annotation(std::string_view key, std::string_view rest, flat_header& header) {
  if (key != "ACCESSION" && key != "VERSION") return;
  const std::string_view accession = take_word(rest);
  if (accession.find_first_of(decimal_digits) != std::string_view::npos) header.alias = accession;
}

/// "X56734; SV 1; linear; mRNA; STD; PLN; 1859 BP.", or as before 2006, without SV and topology.
flat_header read_embl_id(std::string_view id) {
  std::string_view first = id.substr(0, id.find(';'));
  flat_header header{std::string(take_word(first))};
  std::string_view rest = id.substr(first.data() - id.data());
  header.circular = mentions_ring(rest);
  for (std::string_view word, last; !(word = take_word(rest)).empty(); last = word) {
    word = trimmed(word, ";.");
    if (last == "SV" && is_digits(word)) header.alias = fmt::format("{}.{}", header.name, word);
    if (word == "BP" && is_digits(last)) header.length = last;
  }
  return header;
}

void read_embl_annotation(std::string_view key, std::string_view rest, flat_header& header) {
  if (key == "SV") header.alias = take_word(rest);
  // A submission has no accession yet, and gives its own name as "AC * _contig1".
  if (key == "AC" && header.name == "XXX" && take_word(rest) == "*") {
    const std::string_view name = take_word(rest);
    header.name = name.substr(name.starts_with('_') ? 1 : 0);
  }
}

class flat_file_parser {
 public:
  flat_file_parser(const flat_format& format, const block_source& blocks, record_sink& sink)
      : format_(format), lines_(blocks, sink.source()), sink_(sink) {}

  void parse() {
    bool any = false;
    // Where files were joined without a line end, a record begins on the line of the last "//".
    while (!line_.empty() || lines_.next(line_)) {
      indent_ = line_.find_first_not_of(' ');
      const std::string_view key = take_word(line_);
      if (key == format_.first_key) {
        read_record();
        any = true;
        continue;
      }
      if (any && !key.empty()) {
        sink_.fail(lines_.number(), fmt::format("expected {}, to begin a record of {}",
                                                format_.first_key, format_.name));
      }
      line_ = {};
    }
  }

 private:
  void read_record() {
    first_line_ = lines_.number();
    header_ = format_.read_first_line(line_);
    read_annotation();
    std::string held;
    genome_builder* builder = header_.length_is_fused ? nullptr : &begin_record();
    for (next_line(); !(line_ = trimmed(line_)).starts_with("//"); next_line()) {
      for (const char each : line_) {
        if (each == ' ' || (each >= '0' && each <= '9')) continue;
        if (!is_sequence_character(each))
          sink_.fail(lines_.number(), not_a_nucleotide(each, header_.name));
        held += each;
      }
      if (builder == nullptr) continue;
      builder->add_text(held);
      held.clear();
    }
    line_ = line_.substr(2);
    if (line_.starts_with(byte_order_mark)) line_.remove_prefix(byte_order_mark.size());
    if (builder == nullptr) {
      part_name_from_length(held.size());
      begin_record().add_text(held);
    } else if (const std::string length =
                   std::to_string(builder->position() + builder->dash_count());
               !header_.length.empty() && header_.length != length) {
      refuse_length(length, header_.length);
    }
    sink_.end_record();
  }

  void read_annotation() {
    for (;;) {
      next_line();
      if (line_.find_first_not_of(' ') > indent_) continue;
      const std::string_view key = take_word(line_);
      if (key == format_.sequence_key) return;
      if (key.starts_with("//") || key == format_.first_key) {
        sink_.fail(lines_.number(),
                   fmt::format("no sequence ({}) in record {}; download it in full, or as FASTA",
                               format_.sequence_key, header_.name));
      }
      format_.read_annotation(key, line_, header_);
    }
  }

  void next_line() {
    if (lines_.next(line_)) return;
    sink_.fail(first_line_, fmt::format("record {}: the input ends inside it, so the file is "
                                        "truncated",
                                        header_.name));
  }

  genome_builder& begin_record() {
    return sink_.begin_record({header_.name, header_.alias, header_.circular}, first_line_);
  }

  void part_name_from_length(std::size_t letters) {
    const std::string length = std::to_string(letters);
    if (!header_.name.ends_with(length)) refuse_length(length, "otherwise");
    header_.name.resize(header_.name.size() - length.size());
  }

  [[noreturn]] void refuse_length(std::string_view found, std::string_view stated) const {
    sink_.fail(first_line_, fmt::format("record {} has {} bases, but its {} line says {}; the file "
                                        "is damaged, or was edited",
                                        header_.name, found, format_.first_key, stated));
  }

  const flat_format& format_;
  text_lines lines_;
  record_sink& sink_;
  std::string_view line_;   ///< What is unread of the current line.
  std::size_t indent_ = 0;  ///< Of the record's keys.
  std::uint64_t first_line_ = 0;
  flat_header header_;
};

}  // namespace

void parse_genbank(const block_source& blocks, record_sink& sink) {
  const flat_format genbank{"GenBank", "LOCUS", "ORIGIN", read_locus, read_genbank_annotation};
  flat_file_parser(genbank, blocks, sink).parse();
}

void parse_embl(const block_source& blocks, record_sink& sink) {
  const flat_format embl{"EMBL", "ID", "SQ", read_embl_id, read_embl_annotation};
  flat_file_parser(embl, blocks, sink).parse();
}

}  // namespace dnadice
