#include "dnadice/counts/tables/long_form.hpp"

#include <map>

namespace dnadice::counts {
namespace {

/// The different names in a column as they first appear, and which of them each line has.
struct column_levels {
  std::vector<std::string> names;
  std::vector<std::size_t> of_line;
};

column_levels levels_of(std::span<const text_row> lines, std::size_t column) {
  column_levels levels;
  std::map<std::string_view, std::size_t> known;
  for (const text_row& line : lines) {
    const auto [entry, is_new] = known.emplace(line[column].text, known.size());
    if (is_new) levels.names.push_back(line[column].text);
    levels.of_line.push_back(entry->second);
  }
  return levels;
}

}  // namespace

std::optional<table> from_long_form(const table& list, std::span<const text_row> lines,
                                    std::size_t first_name) {
  column_levels rows = levels_of(lines, first_name);
  column_levels columns = levels_of(lines, first_name + 1);
  if (rows.names.size() < 2 || columns.names.size() < 2 ||
      rows.names.size() * columns.names.size() != list.cells.size())
    return std::nullopt;
  if (columns.of_line[1] == 0) std::swap(rows, columns);
  table wide = list;
  wide.rows = rows.names.size();
  wide.columns = columns.names.size();
  wide.row_names = rows.names;
  wide.column_names = columns.names;
  wide.lines.resize(wide.rows);
  std::vector<bool> is_given(lines.size());
  for (std::size_t line = 0; line < lines.size(); ++line) {
    const std::size_t place = rows.of_line[line] * wide.columns + columns.of_line[line];
    if (is_given[place]) return std::nullopt;
    is_given[place] = true;
    wide.cells[place] = list.cells[line];
    if (columns.of_line[line] == 0) wide.lines[rows.of_line[line]] = lines[line].line;
  }
  return wide;
}

}  // namespace dnadice::counts
