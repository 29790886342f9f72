#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "dnadice/sequence/formats/formats.hpp"

namespace dnadice {
namespace {

/// Text copied from a web page has these between its words.
std::string_view before_no_break_space(std::string_view words) {
  while (words.starts_with(no_break_space)) words.remove_prefix(no_break_space.size());
  return words.substr(0, words.find(no_break_space));
}

/// Hands runs of letters to the builder, and deals one by one with the characters between them.
class fasta_parser {
 public:
  fasta_parser(const block_source& blocks, record_sink& sink) : blocks_(blocks), sink_(sink) {}

  void parse() {
    while (has_text()) {
      if (builder_ != nullptr) take_letters();
      if (!text_.empty()) take_other();
    }
    if (builder_ != nullptr) sink_.end_record();
  }

 private:
  bool has_text() {
    if (text_.empty()) text_ = blocks_();
    return !text_.empty();
  }

  bool skip(char character) {
    if (!has_text() || text_.front() != character) return false;
    text_.remove_prefix(1);
    return true;
  }

  void take_letters() {
    const scanned_run run = builder_->add_text(text_);
    if (run.characters == 0) return;
    at_line_start_ = text_[run.characters - 1] == '\n';
    line_ += run.lines;
    text_.remove_prefix(run.characters);
  }

  void take_other() {
    const char character = text_.front();
    if (bases_of(character) != 0 || character == '-' || character == '.') return begin_bare();
    text_.remove_prefix(1);
    if (character == '\n' || character == '\r') {
      if (character == '\r') skip('\n');
      ++line_;
      at_line_start_ = true;
    } else if (character == '>') {
      take_header();
    } else if (at_line_start_ && (character == ';' || character == '#' || character == '!')) {
      skip_line();
    } else if (character >= '0' && character <= '9') {
      at_line_start_ = false;
    } else if (!skip_blank(character)) {
      refuse(character);
    }
  }

  /// Besides ASCII's blanks: DOS's end of file, a no-break space, and a byte-order mark, which
  /// joining files leaves anywhere.
  bool skip_blank(char first) {
    if (first == '\xC2') return skip('\xA0');
    if (first == '\xEF') return skip('\xBB') && skip('\xBF');
    return first == ' ' || first == '\t' || first == '\v' || first == '\f' || first == '\x1A';
  }

  void begin_bare() {
    bare_line_ = line_;
    builder_ = &sink_.begin_record(sink_.file_stem(), line_);
  }

  void take_header() {
    if (bare_line_ != 0) {
      sink_.fail(bare_line_, fmt::format("text comes before the first header, on line {}; give it "
                                         "a '>' header, or start a comment with ';'",
                                         line_));
    }
    if (builder_ != nullptr) sink_.end_record();
    while (skip(' ') || skip('\t')) continue;
    name_.clear();
    // NCBI joins the titles of identical sequences with Ctrl-A.
    const auto ends_name = [](char each) {
      return each == ' ' || (each >= '\t' && each <= '\r') || each == '\x01';
    };
    for (bool ended = false; !ended && name_.size() <= longest_name && has_text();) {
      const std::size_t size = std::ranges::find_if(text_, ends_name) - text_.begin();
      ended = size < text_.size();
      name_.append(text_.substr(0, size));
      text_.remove_prefix(size);
    }
    builder_ = &sink_.begin_record(before_no_break_space(name_), line_);
    skip_line();
  }

  /// Skips a description or a comment, up to its line end.
  void skip_line() {
    while (has_text()) {
      const std::string_view skipped = text_.substr(0, line_length(text_));
      // A hole of zeros in a damaged file would otherwise swallow the records that it replaced.
      if (skipped.find('\0') != std::string_view::npos) {
        sink_.fail(line_, "byte 0x00 in a header or comment; the file is damaged, or is not text");
      }
      text_.remove_prefix(skipped.size());
      if (!text_.empty()) return;
    }
  }

  [[noreturn]] void refuse(char character) const {
    if (builder_ != nullptr && bare_line_ == 0) {
      sink_.fail(line_, not_a_nucleotide(character, sink_.record_name()));
    }
    const auto byte = static_cast<unsigned char>(character);
    if (byte == '<') sink_.fail(line_, "this is HTML or XML, not sequence; did a download fail?");
    if (byte < ' ' || byte > '~') {
      sink_.fail(line_, fmt::format("byte 0x{:02X} is not a nucleotide; this is not FASTA, FASTQ, "
                                    "GenBank or 2bit",
                                    byte));
    }
    sink_.fail(line_,
               fmt::format("'{}' is not a nucleotide, and no '>' header comes before it; this {}",
                           character,
                           std::isalpha(byte) != 0 ? "looks like protein or other text"
                                                   : "is not FASTA, FASTQ, GenBank or 2bit"));
  }

  const block_source& blocks_;
  record_sink& sink_;
  std::string_view text_;
  genome_builder* builder_ = nullptr;
  std::string name_;
  std::uint64_t line_ = 1;
  std::uint64_t bare_line_ = 0;  ///< Where a sequence without a header began.
  bool at_line_start_ = true;
};

}  // namespace

void parse_fasta(const block_source& blocks, record_sink& sink) {
  fasta_parser(blocks, sink).parse();
}

}  // namespace dnadice
