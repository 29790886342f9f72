#include "dnadice/counts/tables/totals.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <cmath>

#include "dnadice/counts/tables/lines.hpp"
#include "dnadice/counts/tables/summaries.hpp"

namespace dnadice::counts {
namespace {

struct margin {
  std::size_t line;
  bool adds_up;
};

/// Decimals may have been rounded.
bool is_half_of(const rational& part, const rational& whole) {
  if (part.is_integer() && whole.is_integer()) return part * 2 == whole;
  return std::abs((part * 2 - whole).to_double()) <= 1e-3 * std::abs(whole.to_double());
}

/// The one line that is the sum of the others; failing that, the one that is called a total.
std::optional<margin> find_margin(const table_lines& lines) {
  if (lines.count() < 2) return std::nullopt;
  rational_vector sums(lines.length());
  for (std::size_t line = 0; line < lines.count(); ++line) {
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += lines.cell(line, k);
  }
  std::vector<margin> adding, called;
  for (std::size_t line = 0; line < lines.count(); ++line) {
    bool adds_up = !std::ranges::all_of(sums, &rational::is_zero) &&
                   !are_like_words(lines.name(line), lines.name(line == 0 ? 1 : 0));
    for (std::size_t k = 0; adds_up && k < sums.size(); ++k)
      adds_up = is_half_of(lines.cell(line, k), sums[k]);
    if (adds_up) adding.push_back({line, true});
    if (is_called_total(lines.name(line))) called.push_back({line, adds_up});
  }
  if (adding.size() == 1) return adding[0];
  return called.empty() ? std::nullopt : std::optional(called.back());
}

/// The table without the lines that each sum a run of those before it. As that can be chance, they
/// must be called totals, or leave a table with a margin, or end two or more runs that fill it.
std::optional<table> without_subtotals(const table_lines& lines) {
  std::vector<std::size_t> found;
  rational_vector run(lines.length());
  for (std::size_t line = 0, start = 0; line < lines.count(); ++line) {
    bool adds_up = line >= start + 2 && !std::ranges::all_of(run, &rational::is_zero) &&
                   !are_like_words(lines.name(line), lines.name(0));
    for (std::size_t k = 0; k < run.size(); ++k) {
      adds_up = adds_up && run[k] == lines.cell(line, k);
      run[k] += lines.cell(line, k);
    }
    if (!adds_up) continue;
    found.push_back(line);
    run.assign(run.size(), 0);
    start = line + 1;
  }
  if (found.empty()) return std::nullopt;
  table rest = lines.data;
  for (auto line = found.rbegin(); line != found.rend(); ++line)
    erase_line(rest, lines.are_rows, *line);
  for (const std::size_t line : found)
    rest.notes.push_back(lines.place(line) + " was left out as a subtotal");
  const std::optional<margin> grand = find_margin({rest, lines.are_rows});
  const bool is_sure =
      (grand && grand->adds_up) || (found.size() > 1 && found.back() + 1 == lines.count()) ||
      std::ranges::all_of(found,
                          [&](std::size_t line) { return is_called_total(lines.name(line)); });
  return is_sure ? std::optional(std::move(rest)) : std::nullopt;
}

/// A list may have other numbers, such as frequencies, beside a column called "count".
std::optional<table> count_column_of(const table& data) {
  const auto is_count = [](const std::string& name) { return boost::istarts_with(name, "count"); };
  if (data.columns < 2 || std::ranges::count_if(data.column_names, is_count) != 1) return {};
  table list = data;
  list.is_fallback = true;
  for (std::size_t column = data.columns; column-- > 0;) {
    if (!is_count(data.column_names[column])) erase_line(list, false, column);
  }
  list.notes.push_back(
      fmt::format("{}: only the column '{:.40}' was read", data.source, list.column_names[0]));
  return list;
}

}  // namespace

bool is_called_total(std::string_view name) { return boost::icontains(name, "total"); }

std::vector<table> readings_of_totals(table whole, std::optional<bool> has_totals) {
  std::vector<table> readings = readings_of_summaries(std::move(whole), has_totals);
  for (const bool are_rows : {true, false}) {
    // Each reading so far gives way to the same without the margin, and stays as a second choice.
    for (std::size_t index = readings.size(); index-- > 0 && has_totals != false;) {
      std::optional<margin> found = find_margin({readings[index], are_rows});
      std::optional<table> inner;
      if (!found || !found->adds_up) inner = without_subtotals({readings[index], are_rows});
      if (inner) found = find_margin({*inner, are_rows});
      if (!found && !inner) continue;
      if (found) {
        if (!inner) inner = readings[index];
        inner->notes.push_back(table_lines{*inner, are_rows}.place(found->line) +
                               " was left out as a total" +
                               (found->adds_up ? "" : ", though it is not the sum of the others"));
        erase_line(*inner, are_rows, found->line);
      }
      readings[index].is_fallback |= !found || found->adds_up || has_totals.has_value();
      readings.insert(readings.begin() + index, std::move(*inner));
    }
  }
  for (std::size_t index = 0, count = readings.size(); index < count; ++index) {
    if (auto list = count_column_of(readings[index])) readings.push_back(std::move(*list));
  }
  return readings;
}

}  // namespace dnadice::counts
