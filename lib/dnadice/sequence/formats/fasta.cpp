#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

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
    end_record();
  }

  /// Passes over the features of a GFF3 file, up to its sequences.
  void skip_features() {
    while (has_text() && text_.front() != '>') {
      const std::string_view feature = take_line();
      if (feature.find("Is_circular=true") != std::string_view::npos)
        rings_.emplace(feature.substr(0, feature.find('\t')));
      skip('\r');
      skip('\n');
      ++line_;
    }
    if (!has_text()) sink_.fail(1, "this looks like GFF with no ##FASTA section, so not sequence");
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
    text_.remove_prefix(1);
    if (character == '\n' || character == '\r') {
      if (character == '\r') skip('\n');
      ++line_;
      at_line_start_ = true;
    } else if (character == '>') {
      take_header();
    } else if (at_line_start_ && begins_comment(character)) {
      take_line();
    } else if (character >= '0' && character <= '9') {
      at_line_start_ = false;
      ++digits_;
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

  void end_record() {
    if (builder_ == nullptr) return;
    check_digits();
    check_dots();
    sink_.end_record();
  }

  /// Digits are passed over as position numbers, which colours, qualities and dice are not.
  void check_digits() const {
    constexpr std::uint64_t one_position = 12;
    const std::uint64_t columns = builder_->position() + builder_->dash_count();
    if (digits_ <= (columns == 0 ? 0 : columns + one_position)) return;
    sink_.fail(header_line_, fmt::format("record {} holds {} digits, so it is not DNA",
                                         sink_.record_name(), columns == 0 ? "only" : "mostly"));
  }

  void check_dots() {
    const std::uint64_t columns = builder_->position() + builder_->dash_count();
    const bool mostly_dots = builder_->dot_count() > builder_->position();
    if (!first_row_columns_) {
      first_row_columns_ = builder_->dot_count() == 0 ? columns : 0;
    } else if (mostly_dots && columns == *first_row_columns_) {
      sink_.fail(header_line_,
                 fmt::format("record {} is mostly dots, and a dot may mean a gap, or the same base "
                             "as in the first record; write gaps as '-', and every base in full",
                             sink_.record_name()));
    }
  }

  void take_header() {
    end_record();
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
    const std::string_view name = before_no_break_space(name_);
    const bool circular = describes_a_ring(take_line()) || rings_.contains(name);
    builder_ = &sink_.begin_record({.name = name, .circular = circular}, line_);
    header_line_ = line_;
    digits_ = 0;
  }

  /// Takes a description or a comment, up to its line end, and returns its beginning.
  std::string_view take_line() {
    kept_.clear();
    while (has_text()) {
      const std::string_view skipped = text_.substr(0, line_length(text_));
      // A hole of zeros in a damaged file would otherwise swallow the records that it replaced.
      if (skipped.find('\0') != std::string_view::npos) {
        sink_.fail(line_, "byte 0x00 in a header or comment; the file is damaged, or is not text");
      }
      kept_.append(skipped.substr(0, longest_name - kept_.size()));
      text_.remove_prefix(skipped.size());
      if (!text_.empty()) break;
    }
    return kept_;
  }

  [[noreturn]] void refuse(char character) const {
    sink_.fail(line_, builder_ == nullptr ? "expected a '>' header"
                                          : not_a_nucleotide(character, sink_.record_name()));
  }

  const block_source& blocks_;
  record_sink& sink_;
  std::string_view text_;
  genome_builder* builder_ = nullptr;
  std::string name_;
  std::string kept_;
  std::uint64_t line_ = 1;
  std::uint64_t header_line_ = 0;
  std::uint64_t digits_ = 0;                        ///< In the current record.
  std::optional<std::uint64_t> first_row_columns_;  ///< 0 if it has dots, which are then gaps.
  std::set<std::string, std::less<>> rings_;        ///< According to GFF3's features.
  bool at_line_start_ = true;
};

}  // namespace

std::string text_before_header(std::uint64_t header_line) {
  return fmt::format(
      "text comes before the first header, on line {}; give it a '>' header, or start a comment "
      "with ';'",
      header_line);
}

bool describes_a_ring(std::string_view description) {
  const auto has = [&](std::string_view part) {
    return description.find(part) != std::string::npos;
  };
  if (!has("ircular") && !has("IRCULAR")) return false;
  const std::string lower = in_lower_case(description);
  for (std::string_view rest = lower; !rest.empty();) {
    const std::size_t size = std::min(rest.find_first_of(" \t[];,"), rest.size());
    const std::string_view word = rest.substr(0, size);
    if (word == "circular=true" || word == "circular=yes" || word == "topology=circular")
      return true;
    rest.remove_prefix(std::min(size + 1, rest.size()));
  }
  return false;
}

void parse_gff3(const block_source& blocks, record_sink& sink) {
  fasta_parser parser(blocks, sink);
  parser.skip_features();
  parser.parse();
}

void parse_fasta(const block_source& blocks, record_sink& sink) {
  fasta_parser(blocks, sink).parse();
}

}  // namespace dnadice
