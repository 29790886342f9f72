// Many words and names are made of IUPAC letters, so text without a header is a sequence only if
// it is laid out as one: in even lines, in even groups, and with numbers that count its letters.

#include <cctype>
#include <optional>

#include "dnadice/sequence/formats/formats.hpp"
#include "dnadice/support/numbers.hpp"

namespace dnadice {
namespace {

/// Widths that are all equal, but for a shorter last one.
class even_widths {
 public:
  bool accept(std::size_t width) {
    if (full_ == 0) full_ = width;
    return !std::exchange(ended_, width < full_) && width <= full_;
  }

 private:
  std::size_t full_ = 0;
  bool ended_ = false;
};

class headerless_parser {
 public:
  headerless_parser(const block_source& blocks, record_sink& sink)
      : lines_(blocks, sink.source()), sink_(sink) {}

  void parse() {
    for (std::string_view line; lines_.next(line);) {
      if (line.empty()) continue;
      line.remove_prefix(line.find_first_not_of(' '));
      if (line.starts_with('>')) sink_.fail(first_line_, text_before_header(lines_.number()));
      if (!begins_comment(line.front())) {
        take_line(line);
      } else if (builder_ != nullptr) {
        doubt("this comment may be the name of another sequence");
      }
    }
    if (builder_ == nullptr) return;
    if (has_digits_ && builder_->position() == 0)
      sink_.fail(0, "no sequence found; the input holds only digits");
    if (doubt_line_ != 0) refuse(doubt_line_, doubt_);
    if (3 * builder_->ambiguous_count() > builder_->position())
      refuse(first_line_, "so many ambiguous letters look like protein or other text");
    sink_.end_record();
  }

 private:
  void take_line(std::string_view line) {
    if (builder_ == nullptr) {
      first_line_ = lines_.number();
      builder_ = &sink_.begin_record({sink_.file_stem()}, first_line_);
    }
    std::size_t width = 0;
    even_widths groups;
    while (!line.empty()) {
      const std::string_view word = line.substr(0, line.find(' '));
      line.remove_prefix(std::min(line.find_first_not_of(' ', word.size()), line.size()));
      if (is_digits(word)) {
        take_number(word, width);
        continue;
      }
      take_letters(word);
      width += word.size();
      if (!groups.accept(word.size())) doubt("this line may begin with a name");
    }
    if (width == 0 || !line_widths_.accept(width))
      doubt("lines of unequal length may be names, or several sequences");
    if (builder_->dash_count() > 0 && lines_.number() > first_line_)
      doubt("lines with dashes may be the rows of an alignment");
  }

  /// A number gives the position of the next letter if it leads its line, and else of the last.
  void take_number(std::string_view word, std::size_t letters_before) {
    constexpr std::int64_t shortest_numbered_line = 10;
    has_digits_ = true;
    const std::int64_t position = builder_->position() + (letters_before == 0 ? 1 : 0);
    const std::int64_t offset = parse_integer(word).value_or(0) - position;
    if (!offset_) offset_ = letters_before == 0 ? offset : 0;
    if (offset != *offset_ || (letters_before > 0 && position < shortest_numbered_line))
      doubt("this number is no position, and may be a count or a name");
  }

  void take_letters(std::string_view word) {
    while (!(word = word.substr(builder_->add_text(word).characters)).empty()) {
      if (!is_digits(word.substr(0, 1))) refuse_character(word.front());
      has_digits_ = true;
      doubt("digits among letters may be part of a name");
      word.remove_prefix(1);
    }
  }

  /// The first doubt waits, since a later line may show a plainer cause.
  void doubt(std::string_view reason) {
    if (doubt_line_ != 0) return;
    doubt_line_ = lines_.number();
    doubt_ = reason;
  }

  [[noreturn]] void refuse(std::uint64_t line, std::string_view reason) const {
    sink_.fail(line, fmt::format("there is no '>' header, and {}; put a line such as '>name' "
                                 "before each sequence",
                                 reason));
  }

  [[noreturn]] void refuse_character(char character) const {
    const auto byte = static_cast<unsigned char>(character);
    const std::uint64_t line = lines_.number();
    if (byte == '<') sink_.fail(line, "this is HTML or XML, not sequence; did a download fail?");
    constexpr std::string_view unknown = "is in no known format of sequence";
    if (byte < ' ' || byte > '~')
      sink_.fail(line, fmt::format("byte 0x{:02X} is not a nucleotide; this {}", byte, unknown));
    sink_.fail(line,
               fmt::format("'{}' is not a nucleotide, and no '>' header comes before it; this {}",
                           character,
                           std::isalpha(byte) != 0 ? "looks like protein or other text" : unknown));
  }

  text_lines lines_;
  record_sink& sink_;
  genome_builder* builder_ = nullptr;
  std::uint64_t first_line_ = 0;
  even_widths line_widths_;
  std::optional<std::int64_t> offset_;  ///< Of the numbers, as in an excerpt of a longer record.
  bool has_digits_ = false;
  std::uint64_t doubt_line_ = 0;
  std::string_view doubt_;
};

}  // namespace

void parse_headerless(const block_source& blocks, record_sink& sink) {
  headerless_parser(blocks, sink).parse();
}

}  // namespace dnadice
