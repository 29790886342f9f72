#include "dnadice/kernel/sparse/sparse_trellis.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>
#include <utility>

#include "dnadice/kernel/sparse/sparse_lanes.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice {
namespace {

automaton of_checked_size(automaton moves) {
  if (moves.size() > automaton::most_states)
    throw error("{} states are more than the limit of {}", moves.size(), automaton::most_states);
  return moves;
}

/// A probability that a double cannot hold becomes not a number, and so do the scales of the blocks
/// that meet it. Those then run on logarithms.
double convert_weight(double weight, bool logarithmic, arithmetic in) {
  if (!logarithmic) return in.from_probability(weight);
  if (in.kind == arithmetic::tropical) return arithmetic::on_grid(weight);
  if (in.kind == arithmetic::log_probability) return weight;
  if (weight > least_exponent) return std::exp(weight);
  return std::isinf(weight) ? 0 : std::numeric_limits<double>::quiet_NaN();
}

std::size_t whole_packs(std::size_t count) {
  return (count + most_lanes - 1) / most_lanes * most_lanes;
}

}  // namespace

std::size_t pitch_for(std::size_t columns) {
  return std::min(whole_packs(columns), std::bit_ceil(columns));
}

sparse_trellis::sparse_trellis(automaton moves, std::vector<weight_table> tables,
                               const symbol_source& source, arithmetic math, chain_job job,
                               std::size_t outputs)
    : moves_(of_checked_size(std::move(moves))),
      given_(std::move(tables)),
      source_(&source),
      math_(math),
      walks_{edge_walk(moves_, direction::forward, math),
             edge_walk(moves_, direction::backward, math)},
      log_finish_{walks_[1].log_start, walks_[0].log_start},
      origin_(moves_.size(), -HUGE_VAL),
      guess_(moves_.size(), 0) {
  for (std::vector<double>& finish : log_finish_) {
    for (const std::uint32_t state : moves_.silent) finish[state] = -HUGE_VAL;
  }
  lay_out_tables(job);
  cut_blocks(job, outputs);
}

// The columns are arranged for the direction in which the job does most.
void sparse_trellis::lay_out_tables(chain_job job) {
  for (const weight_table& table : given_) {
    layouts_.push_back({table.columns, pitch_for(table.columns), row_size_});
    places_.resize(places_.size() + table.columns);
    row_size_ += whole_packs(table.columns) * most_lanes;
  }
  const bool backward =
      job == chain_job::counts || job == chain_job::marginals || job == chain_job::letter_by_letter;
  // A first table of few rows is mostly picked from, which squares would only interrupt.
  const bool few_rows = given_[0].weights.size() <= 4 * few_symbols * given_[0].columns;
  walks_[backward ? 1 : 0].place_columns(moves_, layouts_, places_, few_rows ? 1 : 0);
  walks_[backward ? 0 : 1].place_columns(moves_, layouts_, places_, std::nullopt);
}

// Checkpoints take a vector for each block, so larger automata get longer blocks. So do best paths,
// to be traced again less often. What is held for a whole block sets the upper limit.
void sparse_trellis::cut_blocks(chain_job job, std::size_t outputs) {
  std::uint64_t letters = 0;
  for (const chain_span& chain : source_->chains) letters += chain.length;
  const edge_walk& forward = walk(direction::forward);
  std::size_t length = std::clamp<std::size_t>(std::bit_ceil(4 * moves_.size()), 1024, 8192);
  if (job == chain_job::best_path)
    length = std::clamp<std::size_t>((2 << 20) / (forward.choice_count() + 1), 1024, 8192);
  if (job == chain_job::walk_back) outputs = forward.kept.size();
  length = std::min(length, std::max<std::size_t>(128, (1 << 19) / (outputs + 1)));
  length = std::min<std::uint64_t>(length, std::max<std::uint64_t>(256, letters / 64));
  block_letters_ = length;
  for (const chain_span& chain : source_->chains) {
    blocks_.add_chain();
    // Blocks of equal length keep all lanes busy.
    const std::uint64_t count = (chain.length + length - 1) / length;
    for (std::uint64_t k = 0, done = 0; k < count; ++k) {
      const auto taken = static_cast<std::uint32_t>((chain.length - done) / (count - k));
      blocks_.add_block(chain.first + done, taken);
      done += taken;
    }
  }
}

std::size_t sparse_trellis::table_entries() const {
  std::size_t count = 0;
  for (const weight_table& table : given_) count += table.weights.size();
  return count;
}

std::vector<aligned_doubles> sparse_trellis::zero_tables() const {
  std::vector<aligned_doubles> tables(given_.size());
  for (std::size_t k = 0; k < given_.size(); ++k)
    tables[k].resize(given_[k].weights.size() / given_[k].columns * layouts_[k].pitch + most_lanes);
  return tables;
}

void sparse_trellis::restore_columns(std::vector<aligned_doubles>& tables) const {
  std::vector<double> row;
  for (std::size_t k = 0, first_column = 0; k < tables.size(); ++k) {
    const auto [columns, pitch, place] = layouts_[k];
    const auto places = std::span(places_).subspan(first_column, columns);
    first_column += columns;
    if (std::ranges::is_sorted(places)) continue;
    for (std::size_t at = 0; at + most_lanes < tables[k].size(); at += pitch) {
      row.assign(&tables[k][at], &tables[k][at] + columns);
      for (std::size_t column = 0; column < columns; ++column)
        tables[k][at + column] = row[(places[column] - place) / most_lanes];
    }
  }
}

void sparse_trellis::convert(arithmetic in, converted& result) const {
  result.tables = zero_tables();
  const std::uint32_t* places = places_.data();
  for (std::size_t k = 0; k < given_.size(); places += given_[k++].columns) {
    const weight_table& table = given_[k];
    double* row = result.tables[k].data();
    result.table_data.push_back(row);
    for (std::size_t at = 0; at < table.weights.size(); row += layouts_[k].pitch) {
      for (std::size_t column = 0; column < table.columns; ++column) {
        row[(places[column] - layouts_[k].place) / most_lanes] =
            convert_weight(table.weights[at++], table.logarithmic, in);
      }
    }
  }
  const table_layout& first = layouts_[0];
  const std::size_t rows = std::min(given_[0].weights.size() / first.columns, few_symbols);
  for (std::size_t way = 0; way < 2; ++way) {
    const edge_walk& walk = walks_[way];
    for (const double weight : walk.log_weights)
      result.arcs[way].push_back(convert_weight(weight, true, in));
    for (const std::uint32_t state : walk.order) {
      result.start[way].push_back(convert_weight(walk.log_start[state], true, in));
      result.finish[way].push_back(convert_weight(log_finish_[way][state], true, in));
    }
    result.picks[way].resize(walk.emitting_count * few_symbols);
    for (std::size_t target = 0; target < walk.emitting_count; ++target) {
      const std::size_t column = walk.columns[target] / most_lanes;
      for (std::size_t row = 0; row < rows && column < first.columns; ++row)
        result.picks[way][target * few_symbols + row] =
            result.tables[0][row * first.pitch + column];
    }
  }
}

walk_weights sparse_trellis::weights(direction way, arithmetic in) const {
  converted& own = converted_[in.kind == arithmetic::probability ? 0 : 1];
  std::call_once(own.once, [&] { convert(in, own); });
  const auto side = static_cast<std::size_t>(way);
  return {own.arcs[side].data(), own.start[side].data(), own.finish[side].data(),
          own.table_data.data(), own.picks[side].data()};
}

// Every state must agree, however far behind it is, because it may win later.
bool sparse_trellis::agree(const double* a, const double* b) const {
  const bool exact = math_.kind == arithmetic::tropical;
  return std::equal(a, a + moves_.size(), b, [&](double x, double y) {
    return x == y || (!exact && std::abs(x - y) < 4e-12 + 1e-14 * std::abs(x));
  });
}

block_recurrence sparse_trellis::recurrence(direction way,
                                            std::function<void(sparse_lanes&)> traced) const {
  const auto distance = [size = moves_.size()](const double* a, const double* b) {
    double largest = 0;
    for (std::size_t j = 0; j < size; ++j) {
      if (std::isfinite(a[j] - b[j])) largest = std::max(largest, std::abs(a[j] - b[j]));
    }
    return largest;
  };
  return {.blocks = &blocks_,
          .way = way,
          .lanes = most_lanes,
          .width = moves_.size(),
          .block_letters = block_letters_,
          .fewest_tasks = 2,
          .keeps_last_exits = false,
          .origin = origin_.data(),
          .guess = guess_.data(),
          .agree = [this](const double* a, const double* b) { return agree(a, b); },
          .distance = distance,
          .advance =
              [this, way, traced = std::move(traced)](auto blocks, double* vectors, double* gains) {
                sparse_lanes& lanes = sparse_lanes::load(*this, way, blocks);
                const std::size_t size = moves_.size();
                lanes.advance([&](std::size_t lane) { return vectors + lane * size; },
                              traced ? sparse_lanes::choices : sparse_lanes::nothing);
                for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
                  std::ranges::copy(lanes.exit(lane), vectors + lane * size);
                  gains[lane] = lanes.gain(lane);
                }
                if (traced) traced(lanes);
              }};
}

void sparse_trellis::require_possible(const checkpoints& forward) const {
  const std::optional<std::size_t> dead = forward.dead_block();
  if (!dead) return;
  sparse_lanes& lanes = sparse_lanes::load(*this, direction::forward, std::array{*dead});
  // If every shorter run gets through, the last letter or the end is at fault.
  const auto counts = std::views::iota(1U, blocks_[*dead].letters);
  const auto fatal = std::ranges::partition_point(counts, [&](std::uint32_t count) {
    lanes.cut_short(count);
    lanes.advance([&](std::size_t) { return forward.entry(*dead); }, sparse_lanes::nothing);
    return !std::isinf(lanes.gain(0));
  });
  throw impossible_letter{blocks_[*dead].first + (fatal - counts.begin())};
}

std::vector<double> log_totals(const sparse_trellis& graph) {
  const checkpoints forward(graph.recurrence(direction::forward));
  std::vector<double> totals(graph.blocks().chain_count());
  for (std::size_t chain = 0; chain < totals.size(); ++chain)
    totals[chain] = forward.log_total(chain);
  return totals;
}

std::vector<std::vector<std::size_t>> counting_tasks(const sparse_trellis& graph,
                                                     std::size_t least_blocks) {
  // Each task clears and adds tables of its own, so it is given much more work than that.
  const std::uint64_t task_cost = 4'000'000 + 200 * graph.table_entries();
  std::uint64_t work = 0;
  for (const chain_span& chain : graph.source().chains)
    work += chain.length * (graph.moves().edges.size() + 32);
  const std::size_t blocks = graph.blocks().block_count();
  const std::size_t groups = (blocks + most_lanes - 1) / most_lanes;
  const std::size_t most = std::clamp<std::size_t>(blocks / least_blocks, 2, 256);
  std::vector<std::vector<std::size_t>> tasks(
      std::min(groups, std::bit_floor(std::clamp<std::size_t>(work / task_cost, 1, most))));
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    const std::size_t first = groups * task / tasks.size() * most_lanes;
    tasks[task].resize(std::min(blocks, groups * (task + 1) / tasks.size() * most_lanes) - first);
    std::iota(tasks[task].begin(), tasks[task].end(), first);
  }
  return tasks;
}

sparse_counts count_in_tasks(
    const sparse_trellis& graph, const std::vector<std::vector<std::size_t>>& tasks,
    const std::function<void(std::span<const std::size_t>, sparse_counts&)>& count) {
  const std::size_t edges = graph.moves().edges.size();
  sparse_counts total{std::vector<double>(edges), graph.zero_tables()};
  parallel_in_order(tasks.size(), [&](std::size_t task) {
    sparse_counts own{std::vector<double>(edges), graph.zero_tables()};
    count(tasks[task], own);
    return [&total, own = std::move(own)] {
      std::ranges::transform(total.edges, own.edges, total.edges.begin(), std::plus());
      for (std::size_t k = 0; k < own.tables.size(); ++k)
        std::ranges::transform(total.tables[k], own.tables[k], total.tables[k].begin(),
                               std::plus());
    };
  });
  graph.restore_columns(total.tables);
  return total;
}

}  // namespace dnadice
