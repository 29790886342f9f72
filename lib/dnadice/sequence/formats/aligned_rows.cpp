#include "dnadice/sequence/formats/aligned_rows.hpp"

#include <bit>

#include "dnadice/sequence/formats/text_lines.hpp"

namespace dnadice {

void aligned_row::append(std::string_view more, std::uint64_t at_line, const record_sink& sink) {
  if (const std::size_t blank = more.rfind(' ');
      blank < more.size() && is_digits(more.substr(blank + 1)))
    more = more.substr(0, blank);
  for (const char each : more) {
    if (each == ' ') continue;
    if (!is_sequence_character(each)) sink.fail(at_line, not_a_nucleotide(each, name));
    text += each;
  }
}

void fill_identity_dots(std::vector<aligned_row>& rows) {
  const auto has_dots = [](const aligned_row& row) {
    return row.text.find('.') != std::string::npos;
  };
  if (rows.empty() || has_dots(rows.front())) return;
  const std::string& first = rows.front().text;
  for (const aligned_row& row : rows) {
    if (row.text.size() != first.size()) return;
    if (!has_dots(row)) continue;
    for (std::size_t column = 0; column < first.size(); ++column) {
      const base_set bases = bases_of(first[column]);
      if (std::has_single_bit(bases) && bases_of(row.text[column]) == bases) return;
    }
  }
  for (aligned_row& row : rows) {
    for (std::size_t column = 0; column < first.size(); ++column) {
      if (row.text[column] == '.') row.text[column] = first[column];
    }
  }
}

void add_rows(std::vector<aligned_row> rows, record_sink& sink) {
  for (const aligned_row& row : rows) {
    if (row.text.size() == rows.front().text.size()) continue;
    sink.fail(row.line,
              fmt::format("row {} has {} columns, but row {} has {}; the file is "
                          "truncated, or was edited",
                          row.name, row.text.size(), rows.front().name, rows.front().text.size()));
  }
  for (aligned_row& row : rows) {
    sink.begin_record({row.name, row.alias}, row.line).add_text(std::exchange(row.text, {}));
    sink.end_record();
  }
}

void refuse_second_alignment(std::uint64_t line, const record_sink& sink) {
  sink.fail(line, "a second alignment begins here; give each a file of its own");
}

}  // namespace dnadice
