#include <fmt/core.h>
#include <gmpxx.h>

#include <cmath>

#include "dnadice/align/optimal/pair_solver.hpp"
#include "dnadice/align/optimal/tie_tracer.hpp"
#include "dnadice/align/sweep/free_ends.hpp"
#include "dnadice/semiring/counting.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::align {
namespace {

/// Rows of each column that hold every best alignment: all, if tracing them would take longer.
std::vector<grid::rows> corridor_of(letter_pair pair, const grid_rules& rules) {
  constexpr std::size_t most_waypoints = 1 << 21;
  tie_tracer walker(pair, most_waypoints + 2 * (pair.query.size() + pair.target.size()));
  solve_pair(pair, rules, walker);
  if (!walker.gave_up()) return walker.finish(rules).corridor;
  return std::vector(pair.target.size() + 1, grid::rows{0, pair.query.size() + 1});
}

template <class Count>
Count count_paths(letter_pair pair, const grid_rules& rules, std::span<const grid::rows> corridor) {
  using tally = counting<std::int64_t, Count>;
  using value = typename tally::value;
  const std::size_t n = pair.query.size();
  const std::size_t m = pair.target.size();
  const scores& weights = rules.weights;
  const grid::affine_gaps<tally> gaps{{-weights.gap - weights.space, 1}, {-weights.space, 1}};
  const mode ends = rules.ends;
  value ended = tally::zero();
  const auto end_with = [&](const value& last) {
    if (last.score > 0 || ends == mode::semiglobal) ended = tally::plus(ended, last);
  };
  const value whole = grid::forward<tally>(
      n, m, gaps,
      [&](std::size_t i, std::size_t j) {
        return value{i > 0 && j > 0 ? weights(pair.query[i - 1], pair.target[j - 1]) : 0, 1};
      },
      [&](std::size_t j) {
        check_stop();
        return corridor[j];
      },
      free_ends<tally>(ends, n, m, gaps.open, end_with));
  return (ends == mode::global ? whole : ended).paths;
}

void announce_or_refuse(letter_pair pair, double seconds, double most_seconds) {
  if (seconds > most_seconds) {
    throw error(remedy{"region", "chooses parts of them"},
                "sequences of {} x {} letters have so many best alignments that counting them "
                "would take about {:.0f} s, and the limit is {} s",
                pair.query.size(), pair.target.size(), seconds, most_seconds);
  }
  if (seconds > 2)
    report_note(fmt::format("counting the best alignments will take about {:.0f} s", seconds));
}

}  // namespace

// Doubles count exactly up to 2⁵³, and tell how long the far slower big integers will be.
std::string count_best_alignments(letter_pair pair, const scoring& rules, double most_seconds) {
  constexpr double seconds_in_doubles = 1e-8;  // For each cell, as are the next.
  constexpr double seconds_in_big_integers = 4e-7;
  constexpr double seconds_per_bit = 2e-10;
  const grid_rules prepared(rules);
  if (pair.query.empty()) return prepared.frees_query() ? "0" : "1";
  const std::vector<grid::rows> corridor = corridor_of(pair, prepared);
  double cells = 0;
  for (const grid::rows& rows : corridor)
    cells += static_cast<double>(std::max(rows.end, rows.first) - rows.first);
  announce_or_refuse(pair, cells * seconds_in_doubles, most_seconds);
  const auto rough = count_paths<double>(pair, prepared, corridor);
  if (rough < 0x1p53) return fmt::format("{:.0f}", rough);
  const double bits = std::isfinite(rough)
                          ? std::log2(rough)
                          : static_cast<double>(pair.query.size() + pair.target.size()) / 2;
  announce_or_refuse(pair, cells * (seconds_in_big_integers + bits * seconds_per_bit),
                     most_seconds);
  return count_paths<mpz_class>(pair, prepared, corridor).get_str();
}

}  // namespace dnadice::align
