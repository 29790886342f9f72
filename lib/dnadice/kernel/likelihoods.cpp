#include "dnadice/kernel/likelihoods.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dnadice/kernel/sparse/sparse_path.hpp"
#include "dnadice/kernel/sparse/sparse_posteriors.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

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

/// A matrix as a source in which a letter's symbol is its position. Each row loses its largest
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
    const std::uint64_t positions =
        std::accumulate(lengths_.begin(), lengths_.end(), std::uint64_t{0});
    if (positions > UINT32_MAX || positions * letters.columns != letters.logarithms.size()) {
      throw error("{} likelihoods are not {} for each of {} positions, or these are too many",
                  letters.logarithms.size(), letters.columns, positions);
    }
    std::vector<weight_table> tables(1, {letters.columns, {}, true});
    tables[0].weights.assign(letters.logarithms.begin(), letters.logarithms.end());
    std::uint64_t at = 0;
    for (const std::uint64_t length : lengths_) {
      if (length == 0) continue;
      source_.chains.push_back({at, length});
      long double shift = 0;
      for (const std::uint64_t end = at + length; at < end; ++at) {
        const auto row =
            std::span(tables[0].weights).subspan(at * letters.columns, letters.columns);
        if (!std::ranges::all_of(row, [](double entry) { return entry < HUGE_VAL; }))
          throw error("a likelihood at position {} is infinite or not a number", at + 1);
        const double largest = std::ranges::max(row);
        if (std::isinf(largest)) continue;
        for (double& entry : row) entry -= largest;
        shift += largest;
      }
      shifts_.push_back(static_cast<double>(shift));
    }
    source_.read = [](std::size_t, std::uint64_t first, std::span<std::uint32_t> symbols) {
      std::iota(symbols.begin(), symbols.end(), first);
    };
    return tables;
  }

  std::span<const std::uint64_t> lengths_;
  symbol_source source_;
  std::vector<double> shifts_;
  sparse_trellis graph_;
};

}  // namespace

automaton complete_automaton(std::span<const double> start, std::span<const double> next) {
  const auto size = static_cast<std::uint32_t>(start.size());
  if (next.size() != start.size() * start.size())
    throw error("{} states have {} moves, not {}", size, start.size() * start.size(), next.size());
  automaton moves{std::vector<std::uint32_t>(size), {}};
  std::iota(moves.columns.begin(), moves.columns.end(), 0);
  for (std::uint32_t j = 0; j < size; ++j)
    moves.edges.push_back({automaton::outside, j, std::log(start[j])});
  for (std::uint32_t at = 0; at < next.size(); ++at)
    moves.edges.push_back({at / size, at % size, std::log(next[at])});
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
    for (std::size_t block = 0; block < source.graph().blocks().block_count(); ++block)
      result.states.insert(result.states.end(), path.states(block).begin(),
                           path.states(block).end());
    return result;
  });
}

state_expectation expect(const automaton& moves, const likelihood_matrix& letters) {
  const matrix_source source(moves, letters, {arithmetic::probability}, chain_job::counts);
  const state_sets columns(moves.columns, letters.columns);
  state_expectation result{
      {}, std::vector<double>(moves.edges.size()), std::vector<double>(letters.logarithms.size())};
  const auto copy_rows = [&](const posterior_rows& rows) {
    rows.copy_to(&result.posteriors[rows.first * rows.sets]);
  };
  source.naming_impossible_letters([&] {
    sparse_posteriors passes(source.graph());
    const std::vector<std::size_t> blocks = source.graph().blocks().all_blocks();
    const std::size_t group = most_lanes * (1 + blocks.size() / 1024);
    parallel_in_order((blocks.size() + group - 1) / group, [&](std::size_t task) {
      std::vector<double> uses(moves.edges.size());
      passes.run(
          std::span(blocks).subspan(task * group, std::min(group, blocks.size() - task * group)),
          columns, copy_rows, uses);
      return [&all = result.edge_uses, uses = std::move(uses)] {
        std::ranges::transform(all, uses, all.begin(), std::plus());
      };
    });
    result.log_likelihoods =
        source.totals([&](std::size_t chain) { return passes.log_totals()[chain]; });
  });
  return result;
}

}  // namespace dnadice
