// Polynomial models whose outcomes are classes of aligned columns or of words.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dnadice/counts/critical/families.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts::critical {
namespace {

constexpr std::string_view jukes_cantor_text = R"toml(
format = 1
kind = "polynomial"
parameters = ["a", "b", "c"]
outcomes = ["xxx", "xxy", "xyx", "yxx", "xyz"]
p = [
  "(1 + 3*a*b + 3*a*c + 3*b*c + 6*a*b*c)/16",
  "3*(1 + 3*a*b - a*c - b*c - 2*a*b*c)/16",
  "3*(1 - a*b + 3*a*c - b*c - 2*a*b*c)/16",
  "3*(1 - a*b - a*c + 3*b*c - 2*a*b*c)/16",
  "6*(1 - a*b - a*c - b*c + 2*a*b*c)/16",
]
constraints = ["0 <= a <= 1", "0 <= b <= 1", "0 <= c <= 1"]
)toml";

constexpr std::string_view two_coins_text = R"toml(
format = 1
kind = "polynomial"
parameters = ["w", "s", "t"]
outcomes = ["gc0", "gc1", "gc2", "gc3", "gc4"]
p = [
  "w*(1-s)^4 + (1-w)*(1-t)^4",
  "4*(w*s*(1-s)^3 + (1-w)*t*(1-t)^3)",
  "6*(w*s^2*(1-s)^2 + (1-w)*t^2*(1-t)^2)",
  "4*(w*s^3*(1-s) + (1-w)*t^3*(1-t))",
  "w*s^4 + (1-w)*t^4",
]
constraints = ["0 <= w <= 1", "0 <= s <= t <= 1"]
)toml";

/// Which outcome a word over ACGT is, given its letters as 0 to 3.
using classifier = std::size_t (*)(std::span<const std::size_t> letters);

std::size_t site_pattern(std::span<const std::size_t> at) {
  if (at[0] == at[1]) return at[1] == at[2] ? 0 : 1;
  return at[0] == at[2] ? 2 : at[1] == at[2] ? 3 : 4;
}

std::size_t strong_letters(std::span<const std::size_t> letters) {
  return std::ranges::count(letters, 1) + std::ranges::count(letters, 2);
}

/// The polynomial model in `text`, which also takes the counts of all words of `length` letters.
model over_words(std::string_view text, std::string_view name, tally wanted, std::size_t length,
                 classifier class_of) {
  if (name.find(':') != std::string_view::npos) {
    throw usage_error("'{}' takes no numbers", name.substr(0, name.find(':')));
  }
  const auto definition = read_polynomial_model(model_value::parse(text, std::string(name)));
  model made = polynomial_family(definition);
  const std::size_t classes = definition.outcomes.size(), words = std::size_t{1} << (2 * length);
  const auto fold = [=](table data) {
    data = choose_reading(std::move(data), [&](const table& each) {
      return each.cells.size() == classes || each.cells.size() == words;
    });
    if (data.cells.size() == classes) return data;
    if (data.cells.size() != words) {
      const bool of_columns = wanted.of == tally::unit::columns;
      throw error(of_columns ? remedy{"region", "chooses records"} : remedy{},
                  "{}: expected {} counts, or the {} counts of {} {}, but found {}", data.source,
                  classes, words, length, of_columns ? "aligned records" : "letters in a row",
                  data.cells.size());
    }
    table folded{.source = data.source, .rows = classes, .columns = 1, .overlaps = data.overlaps};
    folded.cells.resize(classes);
    std::vector<std::size_t> letters(length);
    std::vector<std::string> names(words);
    std::vector<std::size_t> outcomes(words);
    for (std::size_t word = 0; word < words; ++word) {
      for (std::size_t i = 0; i < length; ++i) {
        names[word] += "ACGT"[letters[i] = (word >> (2 * (length - 1 - i))) % 4];
      }
      outcomes[word] = class_of(letters);
    }
    const observations by_word = counts_of(data, names);
    for (std::size_t word = 0; word < words; ++word) {
      folded.cells[outcomes[word]] += by_word.exact[word];
    }
    return folded;
  };
  made.fit = [=, plain = made.fit](const data_source& source, const fit_options& options) {
    return plain([&](const tally&) { return fold(source(wanted)); }, options);
  };
  return made;
}

/// A branch of length d has the eigenvalue exp(−4d/3).
void add_branch_lengths(fit& result) {
  for (const estimate& each : result.theta) {
    estimate& branch =
        result.derived.emplace_back(estimate{"branch_" + each.name, -0.75 * std::log(each.value)});
    branch.is_example = each.is_example;
    branch.digits = each.digits;
    if (each.standard_error) branch.standard_error = 0.75 * *each.standard_error / each.value;
  }
  const std::array columns_in_class{4.0, 12.0, 12.0, 12.0, 24.0};
  double of_columns = result.log_likelihood;
  for (std::size_t i = 0; i < columns_in_class.size(); ++i) {
    of_columns -= result.data.values[i] * std::log(columns_in_class[i]);
  }
  result.details.push_back({"log_likelihood_of_columns", of_columns});
}

}  // namespace

model jukes_cantor(std::string_view name) {
  model made = over_words(jukes_cantor_text, name, {.of = tally::unit::columns}, 3, site_pattern);
  made.fit = [plain = made.fit](const data_source& source, const fit_options& options) {
    std::vector<std::string> records;
    fit result = plain(noting_records(source, records), options);
    add_branch_lengths(result);
    if (records.size() == 3) {
      result.notes.push_back(fmt::format("Branch a leads to {}, b to {} and c to {}.", records[0],
                                         records[1], records[2]));
    }
    return result;
  };
  return made;
}

model two_coins(std::string_view name) {
  model made = over_words(two_coins_text, name, {.of = tally::unit::words, .length = 4, .step = 4},
                          4, strong_letters);
  made.fit = [plain = made.fit](const data_source& source, const fit_options& options) {
    fit result = plain(source, options);
    const double w = result.theta[0].value, apart = result.theta[2].value - result.theta[1].value;
    if (w * (1 - w) * apart < 1e-8) {
      for (estimate& each : result.theta) each.is_example = true;
      result.notes.emplace_back(
          "One coin fits as well as two, so not every parameter is determined.");
    }
    return result;
  };
  return made;
}

}  // namespace dnadice::counts::critical
