#include "dnadice/counts/tables/summaries.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "dnadice/counts/tables/lines.hpp"
#include "dnadice/counts/tables/totals.hpp"

namespace dnadice::counts {
namespace {

using line_values = std::vector<double>;

/// "5%" names a dose, not a percentage of the counts.
bool is_called_summary(std::string_view name) {
  static const std::set<std::string> words{
      "avg",        "expected", "fraction",   "mean", "median", "odds", "pct",   "per", "percent",
      "percentage", "prop",     "proportion", "rate", "ratio",  "sd",   "share", "std", "stdev"};
  if (name.size() > 1 && name.find_first_of("0123456789<>") == 0) return false;
  const std::string text = boost::to_lower_copy(std::string(name));
  constexpr const char* marks = " _.(";
  return text.find('%') != std::string::npos ||
         words.contains(text.substr(0, text.find_first_of(marks))) ||
         words.contains(text.substr(text.find_last_of(marks) + 1));
}

bool is_called_sum(std::string_view name) {
  return is_called_total(name) || boost::iequals(name, "sum") || boost::iequals(name, "all");
}

bool are_whole(const line_values& line) {
  return std::ranges::all_of(line, [](double each) { return each == std::floor(each); });
}

/// Whether `line` is `value(k)` throughout, as rounded to whole numbers or to decimals.
bool is_rounded(const line_values& line, const auto& value) {
  const double slack = are_whole(line) ? 0.5 : 0.051;
  for (std::size_t k = 0; k < line.size(); ++k) {
    if (!(std::abs(line[k] - value(k)) <= slack)) return false;
  }
  return true;
}

double line_sum(const line_values& line) { return std::accumulate(line.begin(), line.end(), 0.0); }

/// The lines of counts so far, from which a later one may be worked out.
class counted_lines {
 public:
  explicit counted_lines(std::size_t length) : sums_(length) {}

  std::size_t count() const { return lines_.size(); }
  bool are_counts() const { return std::ranges::all_of(lines_, are_whole); }

  /// Passes over a total, and then returns false.
  bool add(line_values line) {
    if (count() > 1 && line == sums_) return false;
    std::ranges::transform(sums_, line, sums_.begin(), std::plus());
    lines_.push_back(std::move(line));
    return true;
  }

  bool has_mean(const line_values& line) const {
    return count() > 1 && is_rounded(line, [&](std::size_t k) { return sums_[k] / count(); });
  }

  /// Of a line or of the sums, along or across. A sum along is twice too large if it has a total.
  bool has_percentage(const line_values& line) const {
    const auto is_of = [&](const line_values& part) {
      const auto along = [&](double whole) {
        return is_rounded(line, [&](std::size_t k) { return 100 * part[k] / whole; });
      };
      const auto across = [&](std::size_t k) { return 100 * part[k] / sums_[k]; };
      return part != line && (along(line_sum(part)) || along(line_sum(part) / 2) ||
                              (&part != &sums_ && count() > 1 && is_rounded(line, across)));
    };
    return is_of(sums_) || std::ranges::any_of(lines_, is_of);
  }

  /// Roughly, the odds against one more line of counts being their mean by chance.
  double odds_against_mean() const {
    double odds = 1;
    for (std::size_t k = 0; k < sums_.size(); ++k) {
      const auto [least, most] =
          std::ranges::minmax_element(lines_, {}, [&](const line_values& each) { return each[k]; });
      odds *= std::max((*most)[k] - (*least)[k], 1.0);
    }
    return odds;
  }

 private:
  std::vector<line_values> lines_;
  line_values sums_;
};

struct summary {
  std::size_t line;
  bool is_sure;
  bool may_be_rating;  ///< "Average" may also lie between poor and good.
};

/// Lines that are mostly fractions, if they are at most half of all and the others have none.
std::vector<bool> fractional_lines(const table_lines& lines) {
  std::vector<bool> found(lines.count());
  for (std::size_t line = 0; line < lines.count(); ++line) {
    std::size_t fractions = 0;
    for (std::size_t k = 0; k < lines.length(); ++k) fractions += !lines.cell(line, k).is_integer();
    found[line] = fractions > 1 && 2 * fractions > lines.length();
    if (fractions > 0 && !found[line]) return std::vector<bool>(lines.count());
  }
  if (2 * std::ranges::count(found, true) > std::ssize(found)) found.assign(found.size(), false);
  return found;
}

/// How many lines there are up to the last that sums all before it, which shows them to be counts.
std::size_t summed_lines(const table_lines& lines) {
  rational_vector sums(lines.length());
  std::size_t count = 0;
  for (std::size_t line = 0; line < lines.count(); ++line) {
    bool adds_up = line > 1;
    for (std::size_t k = 0; k < sums.size(); ++k) {
      adds_up = adds_up && sums[k] == lines.cell(line, k);
      sums[k] += lines.cell(line, k);
    }
    if (adds_up) count = line + 1;
  }
  return count;
}

/// Summaries are known by their names, their fractions or their values. Only the last few lines
/// are worked out again, and an unnamed match of whole numbers must be too close for chance.
std::vector<summary> find_summaries(const table_lines& lines) {
  constexpr std::size_t most_checked = 8;
  const std::vector<bool> fractional = fractional_lines(lines);
  std::vector<summary> found;
  counted_lines counted(lines.length());
  for (std::size_t line = 0; line < lines.count(); ++line) {
    line_values values(lines.length());
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = lines.cell(line, k).to_double();
    const bool is_checked = line + most_checked >= lines.count();
    const bool is_mean = is_checked && counted.has_mean(values);
    const bool is_percentage = is_checked && counted.has_percentage(values);
    const bool is_average = is_mean && boost::iequals(lines.name(line), "average");
    const bool is_named = is_called_summary(lines.name(line)) || is_average;
    const double odds_against_percentage = std::accumulate(
        values.begin(), values.end(), 1.0, [](double a, double b) { return a * std::max(b, 1.0); });
    const bool is_unlikely = !are_whole(values) ||
                             (is_percentage && odds_against_percentage >= 1000) ||
                             (is_mean && line + 1 == lines.count() && counted.count() > 2 &&
                              counted.odds_against_mean() >= 400);
    if (is_named || fractional[line] ||
        ((is_mean || is_percentage) && is_unlikely && counted.are_counts())) {
      // Fractions give a mean away only among whole counts.
      const bool may_be_rating = is_average && (are_whole(values) || !counted.are_counts());
      found.push_back({line, is_named && (is_mean || is_percentage), may_be_rating});
    } else if (counted.add(std::move(values)) || !is_called_sum(lines.name(line))) {
      for (summary& above : found) above.is_sure = above.is_sure && !above.may_be_rating;
    }
  }
  const std::size_t summed = found.empty() ? 0 : summed_lines(lines);
  std::erase_if(found, [&](const summary& each) { return each.line < summed; });
  return found.size() < lines.count() ? found : std::vector<summary>();
}

/// Lines that are all words are counts, and a table of words may be very long.
bool are_all_words(const table_lines& lines) {
  for (std::size_t line = 0; line < lines.count(); ++line) {
    if (!are_like_words(lines.name(line), lines.name(0))) return false;
  }
  return true;
}

}  // namespace

std::vector<table> readings_of_summaries(table whole, std::optional<bool> leaves_out) {
  std::vector<table> readings;
  readings.push_back(std::move(whole));
  for (const bool are_rows : {false, true}) {
    if (leaves_out == false || are_all_words({readings[0], are_rows})) continue;
    std::vector<summary> found = find_summaries({readings[0], are_rows});
    // A record may have any name, and a short window the mean counts.
    if (are_rows && readings[0].by_record)
      std::erase_if(found, [](const summary& each) { return !each.is_sure; });
    if (found.empty()) continue;
    table rest = readings[0];
    for (const summary& each : found) {
      const std::string place = table_lines{readings[0], are_rows}.place(each.line);
      rest.notes.push_back(place + " was left out as a mean or percentage");
      readings[0].notes.push_back(place + " was counted, though it may be a mean or percentage");
    }
    for (auto each = found.rbegin(); each != found.rend(); ++each)
      erase_line(rest, are_rows, each->line);
    if (leaves_out || std::ranges::all_of(found, &summary::is_sure)) {
      readings[0] = std::move(rest);
    } else {
      rest.has_numeric_names = true;
      readings.insert(readings.begin(), std::move(rest));
    }
  }
  return readings;
}

}  // namespace dnadice::counts
