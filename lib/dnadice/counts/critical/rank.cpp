#include "dnadice/counts/critical/rank.hpp"
#include "dnadice/counts/polynomial_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dnadice/counts/critical/expressions.hpp"
#include "dnadice/counts/critical/families.hpp"
#include "dnadice/counts/statistics.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts::critical {
namespace {

bool has_formula(const table_shape& shape) {
  return shape.rank == 1 || shape.rank >= shape.shorter();
}

/// Exact for rank 2 and its dual; the ranks between have more.
double least_degree(const table_shape& shape) { return rank_two_degree(shape.rows, shape.columns); }

void check_rank_size(const table_shape& shape, std::uint64_t limit) {
  const double least = least_degree(shape);
  if (least <= static_cast<double>(limit) && shape.cells() <= most_variables) return;
  const bool is_exact = shape.rank == 2 || shape.dual_rank() == 2;
  refuse(
      std::isinf(least) ? "more than 1e18" : (is_exact ? "" : "more than ") + readable_count(least),
      limit);
}

/// A table without its empty rows and columns, to which a maximum gives probability 0.
struct occupied_part {
  occupied_part(const table_shape& whole, const rational_vector& all) : size(all.size()) {
    rational_vector rows(whole.rows), columns(whole.columns);
    for (std::size_t at = 0; at < size; ++at) {
      rows[at / whole.columns] += all[at];
      columns[at % whole.columns] += all[at];
    }
    const rational total = sum(rows);
    for (std::size_t at = 0; at < size; ++at) {
      const rational margins = rows[at / whole.columns] * columns[at % whole.columns];
      independent.push_back(margins / (total * total));
      if (margins.is_zero()) continue;
      cells.push_back(at);
      counts.push_back(all[at]);
    }
    shape = {whole.rows - std::ranges::count(rows, rational()),
             whole.columns - std::ranges::count(columns, rational()), whole.rank};
  }

  template <class Value>
  std::vector<Value> spread(const std::vector<Value>& values) const {
    std::vector<Value> all(size);
    for (std::size_t i = 0; i < cells.size(); ++i) all[cells[i]] = values[i];
    return all;
  }

  std::size_t size;
  table_shape shape{};
  std::vector<std::size_t> cells;
  rational_vector counts, independent;
};

/// Independence, or counts that have the rank themselves.
void fit_by_formula(fit& result, const occupied_part& part, const fit_options& options) {
  result.exact_p = part.independent;
  const rational total = sum(part.counts);
  for (std::size_t at = 0; at < part.size && part.shape.rank > 1; ++at) {
    result.exact_p[at] = result.data.exact[at] / total;
  }
  result.p = to_doubles(result.exact_p);
  grade_maximum(result, completeness::proved, "it is an exact formula");
  if (!options.all || !has_formula(part.shape)) return;
  critical_set& found = result.critical.emplace(critical_set{.complete = completeness::numerical});
  if (std::ranges::count(result.p, 0) > 0) return;
  found.complete = completeness::proved;
  found.tally(
      found.points.emplace_back(critical_point{{},
                                               {result.p.begin(), result.p.end()},
                                               true,
                                               true,
                                               true,
                                               true,
                                               log_likelihood(result.data.values, result.p)}));
}

bool counts_have_rank(const occupied_part& part) {
  rational_matrix rows(part.shape.rows);
  for (std::size_t at = 0; at < part.counts.size(); ++at) {
    rows[at / part.shape.columns].push_back(part.counts[at]);
  }
  return rank(rows) <= part.shape.rank;
}

/// Sets `result.p`, unless that is known or no solution is a distribution.
void fit_by_homotopy(fit& result, const occupied_part& part, const fit_options& options) try {
  const scaled_data scaled = scale_exactly(part.counts);
  const homotopy::compiled_family system(rank_equations(part.shape));
  classified_points found = solve_and_classify(
      system, rank_layout(part.shape), {scaled.values.begin(), scaled.values.end()}, scaled.values,
      options, "the critical points, in a chart of the tables of that rank");
  if (const auto best = best_of(found.candidates); best && result.p.empty()) {
    result.p = part.spread(distribution_of(*best));
    grade_best(result, *best, found.complete);
    note_ties(result, found.candidates, *best);
  }
  for (auto& each : found.critical.points) each.p = part.spread(each.p);
  if (part.cells.size() < part.size) {
    found.critical.complete = std::min(found.critical.complete, completeness::numerical);
    found.notes.emplace_back(
        "The critical points are those of the table without its empty rows and columns.");
  }
  adopt(result, std::move(found), options);
  unscale(result, scaled);
} catch (const homotopy::too_large& problem) {
  if (options.all) refuse(problem, options.most_points);
}

/// Puts EM's best mixture beside the best table, or in its place if there is none as good.
bool add_mixture(fit& result, const table_shape& shape, const fit_options& options) {
  const auto& counts = result.data.values;
  const std::size_t starts = std::clamp<std::size_t>(100'000 / (shape.cells() * shape.rank), 4, 96);
  const mixture best = best_mixture(shape, counts, starts, options.seed, result.p);
  const double rounding = 1e-9 * std::accumulate(counts.begin(), counts.end(), 0.0);
  if (result.p.empty() || likelihood_drop(counts, result.p, best.p) < -rounding) {
    grade_maximum(result, completeness::no, "it is EM's best mixture");
    if (!options.all) result.remedies.push_back({"all", "searches every table of that rank"});
    result.p = best.p;
  }
  // A nonnegative table of rank 2 is a mixture of 2 (Cohen and Rothblum 1993).
  const bool is_mixture = shape.rank <= 2 || shape.rank == shape.shorter() ||
                          likelihood_drop(counts, result.p, best.p) <= rounding;
  const std::vector<std::string> parts = numbered("part ", 1, shape.rank);
  bool is_unique = shape.rank == 1;
  if (shape.rank == 2) {
    const auto ranges = weight_ranges(shape, result.p);
    is_unique = ranges[0][1] - ranges[0][0] < 1e-9;
    result.details.push_back({"mixture_weight_ranges", ranges, false, parts, {"least", "most"}});
  }
  result.details.insert(
      result.details.end(),
      {{"is_mixture", is_mixture},
       {"mixture_log_likelihood", best.log_likelihood},
       {"mixture_is_example", !is_unique},
       {"mixture_weights", best.weights, !is_unique, {}, parts},
       {"mixture_rows", best.rows, !is_unique, parts, result.data.row_names},
       {"mixture_columns", best.columns, !is_unique, parts, result.data.column_names}});
  result.notes.push_back(
      is_mixture ? fmt::format("The best table is a mixture of {}.", shape.rank)
                 : fmt::format("The best table has rank {0}, but is no mixture of {0} that EM "
                               "finds from {1} starts.",
                               shape.rank, starts));
  if (!is_unique) {
    result.notes.push_back(fmt::format(
        "The mixture is {}not identifiable: others give the same table, and this is one example.",
        shape.rank > 2 ? "in general " : ""));
  }
  return is_mixture;
}

fit fit_rank(const table_shape& shape, const data_source& source, const fit_options& options) {
  const tally wanted{.of = shape.columns == 4 ? tally::unit::columns : tally::unit::nothing};
  const table data = source(wanted);
  if (data.columns == 4 && data.rows > shape.rows && !data.row_names.empty() &&
      data.row_names == all_words(word_length(data.rows))) {
    throw error(remedy{"region", "chooses some"},
                "{}: {} aligned records are too many for a table of {} rows", data.source,
                word_length(data.rows) + 1, shape.rows);
  }
  fit result{.data = counts_of(data, shape.rows, shape.columns), .dimension = shape.dimension()};
  const occupied_part part(shape, result.data.exact);
  if (has_formula(part.shape) || counts_have_rank(part)) fit_by_formula(result, part, options);
  if (!has_formula(part.shape)) {
    const bool is_quick = least_degree(part.shape) <= std::min(quick_points, options.most_points) &&
                          (shape.rank == 2 || part.shape.dual_rank() == 2);
    if (options.all) check_rank_size(part.shape, options.most_points);
    if (options.all || (is_quick && result.p.empty())) fit_by_homotopy(result, part, options);
  }
  refit again;
  if (add_mixture(result, shape, options)) {
    again = [&](std::span<const double> counts) {
      return best_mixture(shape, counts, 6, options.seed, result.p).p;
    };
  }
  for (std::size_t at = 0; at < result.p.size(); ++at) {
    if (result.p[at] == 0) result.boundary.push_back(result.data.names[at] + " >= 0");
  }
  assess(result, options, again, 2e5 * static_cast<double>(shape.cells() * shape.rank));
  return result;
}

description describe_rank(const table_shape& shape, const describe_options& options) {
  description made{.kind = "rank", .dimension = shape.dimension()};
  made.details.push_back({"dual_rank", static_cast<std::int64_t>(shape.dual_rank())});
  if (shape.rank < shape.shorter()) {
    made.notes.push_back(fmt::format("The invariants are the {0} x {0} minors.", shape.rank + 1));
  }
  if (has_formula(shape)) {
    made.ml_degree = 1;
    made.details.push_back({"complete", std::string("proved")});
    made.notes.emplace_back("The maximum is a rational function of the counts.");
  } else {
    check_rank_size(shape, options.most_points);
    const homotopy::compiled_family system(rank_equations(shape));
    find_ml_degree(made, system, rank_layout(shape), 0, options);
  }
  return made;
}

}  // namespace

model rank_family(std::string_view name) {
  const auto numbers = numbers_in(name);
  if (numbers.size() != 3 || numbers[2] < 1 || numbers[2] > std::min(numbers[0], numbers[1])) {
    throw usage_error(
        "'{}' is no model of tables; expected rank:ROWSxCOLUMNS:R, with R from 1 to the shorter "
        "side",
        name);
  }
  const table_shape shape{numbers[0], numbers[1], numbers[2]};
  return {std::bind_front(fit_rank, shape), std::bind_front(describe_rank, shape)};
}

}  // namespace dnadice::counts::critical
