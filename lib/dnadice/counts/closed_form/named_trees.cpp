#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "dnadice/counts/closed_form/closed_form.hpp"
#include "dnadice/counts/closed_form/staged_tree.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts {
namespace {

constexpr std::size_t longest_word = 11;
/// Longer words are listed only if their contexts occur, or most words do.
constexpr std::size_t longest_listed = 6;
constexpr std::uint32_t words_of(std::size_t length) { return 1U << (2 * length); }

std::size_t cells_in(const table& data) {
  return data.by_record ? data.columns : data.cells.size();
}

/// Ways are named by their letters if the outcomes are words, or else as in the table, or by
/// number.
staged_tree independence_tree(std::span<const std::size_t> shape, const observations& cells) {
  staged_tree tree{cells.names};
  const bool letters =
      tree.outcomes == all_words(std::min(shape.size(), word_length(tree.outcomes.size()))) &&
      std::ranges::count(shape, 4) == std::ssize(shape);
  for (std::size_t way = 0; way < shape.size(); ++way) {
    const std::string stem = shape.size() > 2 ? fmt::format("way {}: ", way + 1)
                             : way == 0       ? "row "
                                              : "column ";
    std::vector<std::string> names = numbered(stem, 1, shape[way]);
    const std::vector<std::string>& given = way == 0 ? cells.row_names : cells.column_names;
    for (std::size_t k = 0; shape.size() == 2 && k < given.size(); ++k) names[k] = stem + given[k];
    for (std::size_t k = 0; letters && k < 4; ++k) names[k] = stem + "ACGT"[k];
    tree.add_stage(names);
  }
  std::vector<std::uint32_t> taken(shape.size());
  for (std::size_t outcome = 0; outcome < tree.outcomes.size(); ++outcome) {
    for (std::size_t way = shape.size(), rest = outcome; way-- > 0; rest /= shape[way])
      taken[way] = tree.stage_ends[way] - shape[way] + rest % shape[way];
    tree.add_path(taken);
  }
  return tree;
}

fit fit_independence(std::vector<std::size_t> shape, const data_source& data,
                     const fit_options& options) {
  const bool bases = std::ranges::count(shape, 4) == std::ssize(shape);
  table given =
      data(!bases             ? tally()
           : shape.size() > 2 ? tally{tally::unit::words, shape.size()}
                              : tally{.of = tally::unit::pairs, .overlap_is_modelled = true});
  if (shape.empty()) {
    given = choose_reading(std::move(given), [](const table& each) {
      if (!each.by_record && each.rows > 1 && each.columns > 1) return true;
      const bool has_words = !each.row_names.empty() && is_word(each.row_names[0]);
      return (has_words || !each.has_numeric_names) && word_length(cells_in(each)) > 1;
    });
    const std::size_t letters = word_length(cells_in(given));
    const bool flat = given.by_record || given.rows == 1 || given.columns == 1;
    if (flat && letters < 2)
      throw error("{}: these counts are no table; give their shape, as in independence:2x3",
                  given.source);
    const bool words = flat || (given.columns == 4 && letters > 2 && !given.row_names.empty() &&
                                given.row_names[0] == std::string(letters - 1, 'A'));
    shape = words ? std::vector<std::size_t>(letters, 4) : std::vector{given.rows, given.columns};
  }
  const std::size_t size = std::accumulate(shape.begin(), shape.end(), 1, std::multiplies());
  observations cells = shape.size() == 2 ? counts_of(given, shape[0], shape[1])
                                         : counts_of(given, numbered("p", 0, size));
  const staged_tree tree = independence_tree(shape, cells);
  return fit_staged_tree(tree, std::move(cells), options);
}

void add_context(staged_tree& tree, std::string_view context) {
  std::vector<std::string> names;
  for (const char letter : {'A', 'C', 'G', 'T'})
    names.push_back(fmt::format("P({}{}{})", letter, context.empty() ? "" : "|", context));
  tree.add_stage(names);
}

/// Words of which the first `free` letters are anything, and each later one depends on the
/// `order` letters before it.
staged_tree markov_tree(std::size_t order, std::size_t free, std::size_t length) {
  staged_tree tree{all_words(length)};
  for (const std::string& context : all_words(order)) {
    add_context(tree, context);
  }
  std::vector<std::string> starts = all_words(free);
  for (std::string& start : starts) start = fmt::format("P({}...)", start);
  if (free > 0) tree.add_stage(starts);
  std::vector<std::uint32_t> taken;
  for (std::uint32_t word = 0; word < words_of(length); ++word) {
    taken.assign(free > 0, words_of(order + 1) + word / words_of(length - free));
    for (std::size_t after = 0; after < length - free; ++after)
      taken.push_back(word / words_of(after) % words_of(order + 1));
    tree.add_path(taken);
  }
  return tree;
}

/// Only the last letter of each word is modelled, so that words may overlap.
staged_tree overlapping_markov_tree(std::size_t order, std::size_t length) {
  staged_tree tree = markov_tree(order, length - 1, length);
  tree.reported = words_of(order + 1);
  return tree;
}

bool lists_words(const table& given) {
  return given.columns == 1 && !given.row_names.empty() && is_word(given.row_names[0]);
}

std::size_t word_length_in(const table& given) {
  return lists_words(given) ? given.row_names[0].size() : word_length(cells_in(given));
}

/// The counts of each last letter, by the letters before it.
using counts_by_context = std::map<std::string, std::array<rational, 4>>;

/// Of a list of words in capitals. Any other table, or one with a fault, gives nothing.
counts_by_context seen_contexts(const table& given) {
  counts_by_context seen;
  for (std::size_t row = 0; lists_words(given) && row < given.rows; ++row) {
    const std::string& word = given.row_names[row];
    if (word.size() != given.row_names[0].size() || word.find_first_not_of("ACGT") < word.size() ||
        given.cells[row].sign() < 0 || !given.doubt.empty())
      return {};
    if (given.cells[row].is_zero()) continue;
    rational& count =
        seen[word.substr(0, word.size() - 1)][std::string_view("ACGT").find(word.back())];
    if (!std::exchange(count, given.cells[row]).is_zero()) return {};
  }
  return seen;
}

/// The same model as `overlapping_markov_tree`, without the contexts that were never seen.
fit fit_seen_contexts(std::size_t order, const counts_by_context& words, counts_by_context shorter,
                      const fit_options& options) {
  staged_tree tree;
  rational_vector rolls;
  std::map<std::string, std::uint32_t> first_face;
  const bool is_recounted = !shorter.empty();
  for (const auto& [start, counts] : words) shorter[start.substr(start.size() - order)];
  for (const auto& [context, counts] : shorter) {
    first_face[context] = tree.faces.size();
    add_context(tree, context);
    if (is_recounted) rolls.insert(rolls.end(), counts.begin(), counts.end());
  }
  tree.reported = tree.faces.size();
  observations data;
  std::vector<std::string> starts;
  for (const auto& [start, counts] : words) {
    for (std::uint32_t letter = 0; letter < 4; ++letter) {
      tree.outcomes.push_back(start + "ACGT"[letter]);
      tree.add_path(std::array{static_cast<std::uint32_t>(tree.reported + starts.size()),
                               first_face[start.substr(start.size() - order)] + letter});
    }
    data.exact.insert(data.exact.end(), counts.begin(), counts.end());
    starts.push_back(fmt::format("P({}...)", start));
  }
  tree.add_stage(starts);
  data.names = tree.outcomes;
  data.values = to_doubles(data.exact);
  fit result = fit_staged_tree(tree, std::move(data), options, rolls);
  result.notes.emplace_back("Contexts that never occur are left out.");
  return result;
}

/// From sequence, the chain is estimated from all words of order + 1 letters, and is tested on
/// words of one letter more, against the chain of the next order.
fit fit_markov(std::size_t order, const data_source& data, const fit_options& options) {
  const auto words = [&](std::size_t letters) {
    return choose_reading(data({.of = tally::unit::words,
                                .length = letters,
                                .overlap_is_modelled = true,
                                .omits_unseen = letters > longest_listed}),
                          [](const table& each) {
                            const bool is_wide_list = each.columns != 4 && !each.by_record &&
                                                      !each.row_names.empty() &&
                                                      is_word(each.row_names[0]);
                            return lists_words(each) || (!is_wide_list && word_length_in(each) > 0);
                          });
  };
  const table given = words(order + 2);
  const std::size_t length = word_length_in(given);
  if (length <= order || length > longest_word) {
    throw error(
        "{}: a chain of order {} needs the counts of all words of one length, from {} to {}",
        given.source, order, order + 1, longest_word);
  }
  const table shorter = given.lines.empty() ? words(order + 1) : given;
  const bool recounted = word_length_in(shorter) < length;
  const bool is_thin = length > longest_listed && given.rows < words_of(length) / 2;
  fit result;
  if (const auto seen = is_thin ? seen_contexts(given) : counts_by_context(); !seen.empty()) {
    result = fit_seen_contexts(order, seen,
                               recounted ? seen_contexts(shorter) : counts_by_context(), options);
  } else {
    const staged_tree tree = overlapping_markov_tree(order, length);
    result = fit_staged_tree(
        tree, counts_of(given, tree.outcomes), options,
        recounted ? counts_of(shorter, all_words(order + 1)).exact : rational_vector());
  }
  if (length > order + 1)
    result.notes.push_back(
        fmt::format("The tests are of order {} against order {}.", order, length - 1));
  return result;
}

}  // namespace

model independence_model(std::string_view name) {
  const std::vector<std::size_t> shape = numbers_in(name);
  const double size = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies());
  if (!shape.empty() &&
      (shape.size() < 2 || std::ranges::min(shape) < 2 || size > words_of(longest_word))) {
    throw usage_error(
        "{}: expected two or more sizes of at least 2, as in independence:4x4, and at most {} "
        "cells",
        name, words_of(longest_word));
  }
  return {[shape](const data_source& data, const fit_options& options) {
            return fit_independence(shape, data, options);
          },
          [shape, size](const describe_options& options) {
            if (shape.empty()) throw usage_error("give the table's shape, as in independence:4x4");
            return describe_staged_tree(independence_tree(shape, {numbered("p", 0, size), {}, {}}),
                                        "toric", true, options);
          }};
}

model markov_model(std::string_view name) {
  const std::vector<std::size_t> numbers = numbers_in(name);
  const std::size_t order = numbers.empty() ? 0 : numbers[0];
  const std::size_t length = numbers.size() == 2 ? numbers[1] : order + 2;
  if (numbers.empty() || numbers.size() > 2 || length <= order || length > longest_word) {
    throw usage_error(
        "{}: expected markov:ORDER with an order up to {}, or markov:ORDER:LENGTH with a greater "
        "length up to {}",
        name, longest_word - 2, longest_word);
  }
  if (numbers.size() == 1) {
    return {[=](const data_source& data, const fit_options& options) {
              return fit_markov(order, data, options);
            },
            [=](const describe_options& options) {
              return describe_staged_tree(overlapping_markov_tree(order, length), "toric", true,
                                          options);
            }};
  }
  return {[=](const data_source& data, const fit_options& options) {
            const staged_tree tree = markov_tree(order, order, length);
            const table given = data({tally::unit::words, length, length});
            return fit_staged_tree(tree, counts_of(given, tree.outcomes), options);
          },
          [=](const describe_options& options) {
            return describe_staged_tree(markov_tree(order, order, length), "staged tree",
                                        order == 0, options);
          }};
}

model coin_tree_model(std::string_view name) {
  if (!numbers_in(name).empty()) throw usage_error("{}: coin-tree takes no numbers", name);
  // Heads twice; heads and then tails; tails.
  const staged_tree tree{numbered("p", 0, 3), {0, 0, 0, 1, 1}, {2, 4, 5}, {"s", "1 - s"}, {2}, 1};
  return {[tree](const data_source& data, const fit_options& options) {
            return fit_staged_tree(tree, counts_of(data({}), tree.outcomes), options);
          },
          [tree](const describe_options& options) {
            return describe_staged_tree(tree, "staged tree", false, options);
          }};
}

}  // namespace dnadice::counts
