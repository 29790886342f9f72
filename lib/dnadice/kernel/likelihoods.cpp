#include "dnadice/kernel/likelihoods.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "dnadice/kernel/sparse/sparse_path.hpp"
#include "dnadice/kernel/sparse/sparse_posteriors.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {
namespace {

void check_automaton(const automaton& moves, std::size_t columns) {
  // Emitting states all have the rank 0, and silent ones their place in the order.
  std::vector<std::size_t> ranks(moves.size());
  for (std::size_t k = 0; k < moves.silent.size(); ++k) {
    if (moves.silent[k] >= moves.size()) throw error("there is no state {}", moves.silent[k]);
    ranks[moves.silent[k]] = k + 1;
  }
  if (moves.size() == moves.silent.size() || !moves.masks.empty())
    throw error("the automaton needs a state that emits, and can have no masks");
  for (std::size_t state = 0; state < moves.size(); ++state) {
    if (moves.is_silent(state) ? ranks[state] == 0
                               : ranks[state] != 0 || moves.columns[state] >= columns)
      throw error("state {} needs one of the {} columns, or else to be silent", state, columns);
  }
  const auto known = [&](std::size_t state) {
    return state < moves.size() || state == automaton::outside;
  };
  for (const auto& [from, to, log_weight] : moves.edges) {
    if (!known(from) || !known(to) || !(log_weight < HUGE_VAL))
      throw error("the edge from state {} to state {} has no such state, or no weight", from, to);
    if (std::max(from, to) != automaton::outside && ranks[to] > 0 && ranks[from] >= ranks[to])
      throw error("the silent state {} must come before the silent state {}", from, to);
  }
}

/// Calls `work(first, end)` so as to cover `size` numbers, which may be gigabytes, stoppably.
void in_pieces(std::size_t size, const auto& work) {
  constexpr std::size_t piece = 1 << 20;
  for (std::size_t first = 0; first < size; first += piece) {
    check_stop();
    work(first, std::min(size, first + piece));
  }
}

/// Subtracts from each row its largest entry, unless that is in range, and returns what it took.
std::vector<double> take_largest(weight_table& table) {
  constexpr double least_in_range = -10;
  constexpr double widest_range = -1e9;  // Beyond it, sums would keep too few digits.
  std::vector<double> largest(table.weights.size() / table.columns);
  for (std::size_t k = 0; k < largest.size(); ++k) {
    if (k % (1 << 16) == 0) check_stop();
    const auto row = std::span(table.weights).subspan(k * table.columns, table.columns);
    if (!std::ranges::all_of(row, [](double entry) { return entry < HUGE_VAL; }))
      throw error("a likelihood in row {} is infinite or not a number", k + 1);
    const double top = std::ranges::max(row);
    if (top > 0 || (top < least_in_range && !std::isinf(top))) largest[k] = top;
    for (double& entry : row) entry = entry - top < widest_range ? -HUGE_VAL : entry - largest[k];
  }
  return largest;
}

/// Adds piece by piece, so that millions of terms lose no digits.
double long_sum(std::uint64_t first, std::uint64_t end, const auto& term) {
  constexpr std::uint64_t piece = 256;
  long double sum = 0;
  for (; first < end; first += piece) {
    check_stop();
    double some = 0;
    for (std::uint64_t t = first; t < std::min(end, first + piece); ++t) some += term(t);
    sum += some;
  }
  return static_cast<double>(sum);
}

/// A matrix as a source in which a letter's symbol is its row. A row may lose its largest
/// entry, which its chain's total gets back.
class matrix_source {
 public:
  matrix_source(const automaton& moves, const likelihood_matrix& letters, arithmetic math,
                chain_job job)
      : lengths_(letters.lengths), graph_(moves, lay_out(moves, letters), source_, math, job) {}

  const sparse_trellis& graph() const { return graph_; }

  /// From the totals of the chains that are not empty.
  std::vector<double> totals(const auto& log_total) const {
    std::vector<double> all(lengths_.size());
    for (std::size_t k = 0, chain = 0; k < all.size(); ++k) {
      if (lengths_[k] == 0) continue;
      all[k] = log_total(chain) + shifts_[chain];
      ++chain;
    }
    return all;
  }

  auto naming_impossible_letters(const auto& work) const {
    try {
      return work();
    } catch (impossible_letter letter) {
      std::size_t chain = 0;
      for (; letter.index >= lengths_[chain]; ++chain) letter.index -= lengths_[chain];
      throw error("sequence {} is impossible under the model: no path gets past position {}",
                  chain + 1, letter.index + 1);
    }
  }

 private:
  std::vector<weight_table> lay_out(const automaton& moves, const likelihood_matrix& letters) {
    check_automaton(moves, letters.columns);
    letters.checked_positions();
    std::vector<weight_table> tables(1, {letters.columns, {}, letters.logarithmic});
    tables[0].weights.reserve(letters.values.size());
    in_pieces(letters.values.size(), [&](std::size_t first, std::size_t end) {
      tables[0].weights.insert(tables[0].weights.end(), &letters.values[first],
                               letters.values.data() + end);
    });
    const std::vector<double> largest =
        letters.logarithmic ? take_largest(tables[0]) : std::vector<double>();
    const bool shifted = std::ranges::any_of(largest, [](double taken) { return taken != 0; });
    const std::size_t row_count = letters.values.size() / letters.columns;
    const auto taken_at = [&](std::uint64_t t) {
      return largest[letters.rows.empty() ? t : checked_symbol(letters.rows, t, row_count)];
    };
    for (std::uint64_t first = 0; const std::uint64_t length : lengths_) {
      if (length == 0) continue;
      source_.chains.push_back({first, length});
      shifts_.push_back(shifted ? long_sum(first, first + length, taken_at) : 0);
      first += length;
    }
    source_.read = [rows = letters.rows, row_count](std::size_t, std::uint64_t first,
                                                    std::span<std::uint32_t> symbols) {
      if (rows.empty()) return std::iota(symbols.begin(), symbols.end(), first);
      std::uint64_t signs = 0;
      for (std::size_t k = 0; k < symbols.size(); ++k) {
        const std::uint64_t row = rows[first + k];
        signs |= row | (row_count - 1 - row);
        symbols[k] = row;
      }
      for (std::size_t k = 0; signs > INT64_MAX && k < symbols.size(); ++k)
        symbols[k] = checked_symbol(rows, first + k, row_count);
    };
    return tables;
  }

  std::span<const std::uint64_t> lengths_;
  symbol_source source_;
  std::vector<double> shifts_;
  sparse_trellis graph_;
};

/// Also adds to `edge_uses`, unless that is empty.
void run_posteriors(sparse_posteriors& passes, const sparse_trellis& graph, std::size_t columns,
                    std::span<double> posteriors, std::span<double> edge_uses) {
  const state_sets sets = passes.sets(graph.moves().columns, columns);
  const auto copy_rows = [&](const posterior_rows& rows) {
    rows.copy_to(&posteriors[rows.first * rows.sets]);
  };
  const std::vector<std::size_t> blocks = graph.blocks().all_blocks();
  const std::size_t group = most_lanes * (1 + blocks.size() / 1024);
  parallel_in_order((blocks.size() + group - 1) / group, [&](std::size_t task) {
    std::vector<double> uses(edge_uses.size());
    passes.run(
        std::span(blocks).subspan(task * group, std::min(group, blocks.size() - task * group)),
        sets, copy_rows, uses);
    return [edge_uses, uses = std::move(uses)] {
      std::ranges::transform(edge_uses, uses, edge_uses.begin(), std::plus());
    };
  });
}

}  // namespace

std::uint64_t likelihood_matrix::checked_positions() const {
  if (columns == 0 || values.size() % columns != 0)
    throw error("{} likelihoods do not make rows of {}", values.size(), columns);
  const std::uint64_t positions = rows.empty() ? values.size() / columns : rows.size();
  if (total_length(lengths) != positions)
    throw error("the lengths sum to {}, not to the {} positions", total_length(lengths), positions);
  return positions;
}

std::size_t likelihood_matrix::row_at(std::uint64_t position) const {
  return rows.empty() ? position : checked_symbol(rows, position, values.size() / columns);
}

std::uint64_t total_length(std::span<const std::uint64_t> lengths) {
  std::uint64_t total = 0;
  for (const std::uint64_t length : lengths) {
    if (length > UINT32_MAX - total) throw error("the limit is {} positions", UINT32_MAX);
    total += length;
  }
  return total;
}

automaton complete_automaton(std::span<const double> start, std::span<const double> next) {
  const auto size = static_cast<std::uint32_t>(start.size());
  if (next.size() != start.size() * start.size())
    throw error("{} states have {} moves, not {}", size, start.size() * start.size(), next.size());
  automaton moves{std::vector<std::uint32_t>(size), {}};
  std::iota(moves.columns.begin(), moves.columns.end(), 0);
  for (std::uint32_t j = 0; j < size; ++j)
    moves.edges.push_back({automaton::outside, j, std::log(start[j])});
  for (std::uint32_t i = 0; i < size; ++i) {
    for (std::uint32_t j = 0; j < size; ++j)
      moves.edges.push_back({i, j, std::log(next[i * start.size() + j])});
  }
  return moves;
}

std::vector<double> log_likelihoods(const automaton& moves, const likelihood_matrix& letters) {
  const matrix_source source(moves, letters, {arithmetic::probability}, chain_job::likelihood);
  const std::vector<double> totals = log_totals(source.graph());
  return source.totals([&](std::size_t chain) { return totals[chain]; });
}

state_path best_path(const automaton& moves, const likelihood_matrix& letters) {
  const matrix_source source(moves, letters, {arithmetic::tropical}, chain_job::best_path);
  return source.naming_impossible_letters([&] {
    const sparse_path path(source.graph());
    state_path result{source.totals([&](std::size_t chain) { return path.log_total(chain); }), {}};
    result.states.reserve(total_length(letters.lengths));
    for (std::size_t block = 0; block < source.graph().blocks().block_count(); ++block)
      result.states.insert(result.states.end(), path.states(block).begin(),
                           path.states(block).end());
    return result;
  });
}

state_expectation expect(const automaton& moves, const likelihood_matrix& letters) {
  const matrix_source source(moves, letters, {arithmetic::probability}, chain_job::counts);
  state_expectation result{{}, std::vector<double>(moves.edges.size()), {}};
  result.posteriors.reserve(letters.values.size());
  in_pieces(letters.values.size(),
            [&](std::size_t, std::size_t end) { result.posteriors.resize(end); });
  source.naming_impossible_letters([&] {
    const std::size_t columns = letters.columns;
    if (letters.rows.empty()) {
      sparse_posteriors passes(source.graph());
      run_posteriors(passes, source.graph(), columns, result.posteriors, result.edge_uses);
      result.log_likelihoods =
          source.totals([&](std::size_t chain) { return passes.log_total(chain); });
    } else {
      sparse_expectation found = expect(source.graph());
      result.edge_uses = std::move(found.counts.edges);
      for (std::size_t row = 0; row < result.posteriors.size() / columns; ++row)
        std::copy_n(&found.counts.tables[0][row * pitch_for(columns)], columns,
                    &result.posteriors[row * columns]);
      result.log_likelihoods =
          source.totals([&](std::size_t chain) { return found.log_totals[chain]; });
    }
  });
  return result;
}

std::vector<double> write_posteriors(const automaton& moves, const likelihood_matrix& letters,
                                     std::span<double> posteriors) {
  const matrix_source source(moves, letters, {arithmetic::probability}, chain_job::counts);
  if (posteriors.size() != total_length(letters.lengths) * letters.columns)
    throw error("expected room for {} posteriors at each position", letters.columns);
  return source.naming_impossible_letters([&] {
    sparse_posteriors passes(source.graph());
    run_posteriors(passes, source.graph(), letters.columns, posteriors, {});
    return source.totals([&](std::size_t chain) { return passes.log_total(chain); });
  });
}

}  // namespace dnadice
