// From the cells of a table to the counts of a model's outcomes.

#include <algorithm>
#include <cctype>
#include <numeric>
#include <unordered_map>

#include "dnadice/counts/polynomial_model.hpp"
#include "dnadice/counts/table.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts {
namespace {

using name_list = std::vector<std::string>;

/// Names are compared in capitals, with U as T.
std::string folded(std::string name) {
  for (char& letter : name) letter = std::toupper(static_cast<unsigned char>(letter));
  std::ranges::replace(name, 'U', 'T');
  return name;
}

/// The place of each of `names` among `known`, as far as they are there and not repeated.
std::vector<std::size_t> places(const name_list& names, std::span<const std::string> known) {
  std::vector<std::size_t> found;
  if (std::ranges::equal(names, known)) {
    found.resize(names.size());
    std::iota(found.begin(), found.end(), 0);
    return found;
  }
  if (names.empty()) return found;
  std::unordered_map<std::string, std::size_t> unused;
  for (std::size_t i = 0; i < known.size(); ++i) unused.emplace(folded(known[i]), i);
  for (const std::string& name : names) {
    if (const auto entry = unused.extract(folded(name))) found.push_back(entry.mapped());
  }
  return found;
}

/// Where each of `count` rows or columns belongs: in alphabetical order if they are all the words
/// of one length, and otherwise where they stand.
std::vector<std::size_t> word_order(const name_list& names, std::size_t count) {
  std::vector<std::size_t> order = places(names, all_words(word_length(count)));
  if (order.size() == count) return order;
  order.resize(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

void check_counts(const table& data) {
  if (!data.doubt.empty()) throw error("{}", data.doubt);
  for (std::size_t i = 0; i < data.cells.size(); ++i) {
    const double value = data.cells[i].to_double();
    if (value >= 0 && value <= 1e18) continue;
    throw error("{}{}: a count is from 0 to 1e18, not {}", data.source,
                data.lines.empty() ? "" : fmt::format(":{}", data.lines[i / data.columns]), value);
  }
  if (sum(data.cells).is_zero()) throw error("{}: every count is 0", data.source);
}

name_list placed_at(std::span<const std::size_t> place, const name_list& names) {
  name_list moved(names.size());
  for (std::size_t k = 0; k < names.size(); ++k) moved[place[k]] = names[k];
  return moved;
}

/// The cells as a list, which has names if the table has enough of them.
observations flattened(const table& data) {
  check_counts(data);
  observations list;
  if (data.by_record) {
    list = {data.column_names, rational_vector(data.columns), {}};
    for (std::size_t i = 0; i < data.cells.size(); ++i)
      list.exact[i % data.columns] += data.cells[i];
  } else if (data.rows == 1 || data.columns == 1) {
    list = {data.columns == 1 ? data.row_names : data.column_names, data.cells, {}};
  } else {
    const auto rows = word_order(data.row_names, data.rows);
    const auto columns = word_order(data.column_names, data.columns);
    const bool named = !data.row_names.empty() && !data.column_names.empty();
    list = {name_list(named ? data.cells.size() : 0), data.cells, {}};
    list.row_names = placed_at(rows, data.row_names);
    list.column_names = placed_at(columns, data.column_names);
    for (std::size_t i = 0; i < data.cells.size(); ++i) {
      const std::size_t row = i / data.columns;
      const std::size_t column = i % data.columns;
      const std::size_t place = rows[row] * data.columns + columns[column];
      list.exact[place] = data.cells[i];
      if (!named) continue;
      const std::string both = data.row_names[row] + data.column_names[column];
      list.names[place] =
          is_word(both) ? both : data.row_names[row] + ":" + data.column_names[column];
    }
  }
  return list;
}

/// Puts `list` in the order of `known` if its names are those. A list of words, as other counting
/// programs write it, may leave out those that never occur.
bool arrange(observations& list, std::span<const std::string> known, bool may_omit) {
  const std::vector<std::size_t> place = places(list.names, known);
  if (place.size() != list.exact.size() || (place.size() < known.size() && !may_omit)) return false;
  rational_vector ordered(known.size());
  for (std::size_t i = 0; i < place.size(); ++i) ordered[place[i]] = list.exact[i];
  list.names.assign(known.begin(), known.end());
  list.exact = std::move(ordered);
  return true;
}

}  // namespace

observations counts_of(table data, std::span<const std::string> outcomes) {
  const std::size_t size = outcomes.size();
  data = choose_reading(std::move(data), [&](const table& each) {
    const bool lists_words = each.columns == 1 && !each.row_names.empty() &&
                             std::ranges::all_of(each.row_names, is_word);
    return (each.by_record ? each.columns : each.cells.size()) == size || lists_words;
  });
  observations list = flattened(data);
  const bool anonymous = std::ranges::equal(outcomes, numbered("p", 0, size));
  const bool may_omit = data.columns == 1 && word_length(size) > 1;
  const bool by_name = arrange(list, outcomes, may_omit && folded(outcomes[0]).starts_with("AA"));
  if (!by_name && !list.names.empty()) arrange(list, all_words(word_length(size)), may_omit);
  if (list.exact.size() != size) {
    throw error("{}: the model has {} outcomes, but there are {} counts ({} × {}: rows × columns)",
                data.source, size, list.exact.size(), data.by_record ? 1 : data.rows, data.columns);
  }
  if (!by_name && !anonymous && !places(list.names, outcomes).empty()) {
    const auto missing = std::ranges::find_if(
        outcomes, [&](const std::string& name) { return places({name}, list.names).empty(); });
    throw error("{}: no count is named '{}', though others have the names of the model's outcomes",
                data.source, *missing);
  }
  if (!anonymous || list.names.empty()) list.names.assign(outcomes.begin(), outcomes.end());
  list.values = to_doubles(list.exact);
  list.overlaps = data.overlaps;
  return list;
}

observations counts_of(table data, std::size_t rows, std::size_t columns) {
  const auto is_flat = [](const table& each) {
    return each.rows == 1 || each.columns == 1 || each.by_record;
  };
  // A list in long form has a shape of its own, which the model must not override.
  if (data.columns == 1) {
    std::vector<table> wide = data.other_readings;
    std::erase_if(wide, [&](const table& each) { return is_flat(each) || each.rows >= data.rows; });
    if (!wide.empty()) {
      data = std::move(wide.front());
      data.other_readings.assign(wide.begin() + 1, wide.end());
    }
  }
  data = choose_reading(std::move(data), [&](const table& each) {
    if (is_flat(each)) return (each.by_record ? each.columns : each.cells.size()) == rows * columns;
    return each.rows == rows && each.columns == columns;
  });
  if (!is_flat(data) && (data.rows != rows || data.columns != columns)) {
    throw error("{}: the model is of {} × {} tables, but this one has {} rows and {} columns",
                data.source, rows, columns, data.rows, data.columns);
  }
  return counts_of(std::move(data), numbered("p", 0, rows * columns));
}

bool is_word(std::string_view name) {
  return !name.empty() && name.find_first_not_of("ACGTUacgtu") == std::string_view::npos;
}

bool are_like_words(std::string_view one, std::string_view other) {
  return one.size() == other.size() && is_word(one) && is_word(other);
}

std::string word_at(std::size_t index, std::size_t length) {
  std::string word(length, 'A');
  for (; length-- > 0; index /= 4) word[length] = "ACGT"[index % 4];
  return word;
}

std::vector<std::string> all_words(std::size_t length) {
  std::vector<std::string> words(std::size_t{1} << (2 * length));
  for (std::size_t index = 0; index < words.size(); ++index) words[index] = word_at(index, length);
  return words;
}

std::size_t word_length(std::size_t count) {
  std::size_t length = 0;
  for (; count > 1 && count % 4 == 0; count /= 4) ++length;
  return count == 1 ? length : 0;
}

}  // namespace dnadice::counts
