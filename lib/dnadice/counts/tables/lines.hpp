#pragma once

#include <fmt/format.h>

#include "dnadice/counts/table.hpp"

namespace dnadice::counts {

/// The rows of a table, or its columns.
struct table_lines {
  const table& data;
  bool are_rows;

  std::size_t count() const { return are_rows ? data.rows : data.columns; }
  std::size_t length() const { return are_rows ? data.columns : data.rows; }
  const rational& cell(std::size_t line, std::size_t k) const {
    return data.cells[are_rows ? line * data.columns + k : k * data.columns + line];
  }
  std::string_view name(std::size_t line) const {
    const auto& names = are_rows ? data.row_names : data.column_names;
    return names.empty() ? std::string_view() : names[line];
  }
  std::string place(std::size_t line) const {
    const std::string called = name(line).empty() ? "" : fmt::format(" '{:.40}'", name(line));
    if (are_rows) return fmt::format("{}:{}: the row{}", data.source, data.lines[line], called);
    if (called.empty()) return fmt::format("{}: column {} of the numbers", data.source, line + 1);
    return fmt::format("{}: the column{}", data.source, called);
  }
};

inline void erase_line(table& data, bool is_row, std::size_t line) {
  rational_vector kept;
  for (std::size_t at = 0; at < data.cells.size(); ++at) {
    if ((is_row ? at / data.columns : at % data.columns) != line)
      kept.push_back(std::move(data.cells[at]));
  }
  data.cells = std::move(kept);
  --(is_row ? data.rows : data.columns);
  auto& names = is_row ? data.row_names : data.column_names;
  if (!names.empty()) names.erase(names.begin() + line);
  if (is_row) data.lines.erase(data.lines.begin() + line);
}

}  // namespace dnadice::counts
