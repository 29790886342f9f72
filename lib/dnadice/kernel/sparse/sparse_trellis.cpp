#include "dnadice/kernel/sparse/sparse_trellis.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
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
      places_(lay_out_tables()),
      walks_{edge_walk(moves_, direction::forward, math, places_, layouts_[0].columns),
             edge_walk(moves_, direction::backward, math, places_, layouts_[0].columns)},
      log_finish_{walks_[1].log_start, walks_[0].log_start},
      origin_(moves_.size(), -HUGE_VAL),
      guess_(moves_.size(), 0) {
  for (std::vector<double>& finish : log_finish_) {
    for (const std::uint32_t state : moves_.silent) finish[state] = -HUGE_VAL;
  }
  cut_blocks(job, outputs);
}

std::vector<std::uint32_t> sparse_trellis::lay_out_tables() {
  std::vector<std::uint32_t> places;
  for (const weight_table& table : given_) {
    layouts_.push_back({table.columns, pitch_for(table.columns), row_size_});
    for (std::size_t column = 0; column < table.columns; ++column)
      places.push_back(row_size_ + column * most_lanes);
    row_size_ += whole_packs(table.columns) * most_lanes;
  }
  return places;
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

std::vector<aligned_doubles> sparse_trellis::zero_tables() const {
  std::vector<aligned_doubles> tables(given_.size());
  for (std::size_t k = 0; k < given_.size(); ++k)
    tables[k].resize(given_[k].weights.size() / given_[k].columns * layouts_[k].pitch + most_lanes);
  return tables;
}

void sparse_trellis::convert(arithmetic in, converted& result) const {
  for (std::size_t way = 0; way < 2; ++way) {
    for (const double weight : walks_[way].log_weights)
      result.arcs[way].push_back(convert_weight(weight, true, in));
    for (const double weight : walks_[way].log_start)
      result.start[way].push_back(convert_weight(weight, true, in));
  }
  result.tables = zero_tables();
  for (std::size_t k = 0; k < given_.size(); ++k) {
    const weight_table& table = given_[k];
    double* row = result.tables[k].data();
    result.table_data.push_back(row);
    for (std::size_t at = 0; at < table.weights.size(); row += layouts_[k].pitch) {
      for (std::size_t column = 0; column < table.columns; ++column)
        row[column] = convert_weight(table.weights[at++], table.logarithmic, in);
    }
  }
  const table_layout& first = layouts_[0];
  result.first_columns.resize(first.columns * few_symbols);
  for (std::size_t at = 0; at < std::min(given_[0].weights.size(), first.columns * few_symbols);
       ++at) {
    const std::size_t row = at / first.columns;
    const std::size_t column = at % first.columns;
    result.first_columns[column * few_symbols + row] = result.tables[0][row * first.pitch + column];
  }
}

walk_weights sparse_trellis::weights(direction way, arithmetic in) const {
  converted& own = converted_[in.kind == arithmetic::probability ? 0 : 1];
  std::call_once(own.once, [&] { convert(in, own); });
  const auto side = static_cast<std::size_t>(way);
  return {own.arcs[side].data(), own.start[side].data(), own.table_data.data(),
          own.first_columns.data()};
}

block_recurrence sparse_trellis::recurrence(direction way,
                                            std::function<void(sparse_lanes&)> traced) const {
  // Every state must agree, however far behind it is, because it may win later.
  const auto agree = [size = moves_.size(), exact = math_.kind == arithmetic::tropical](
                         const double* a, const double* b) {
    return std::equal(a, a + size, b, [&](double x, double y) {
      return x == y || (!exact && std::abs(x - y) < 4e-12 + 1e-14 * std::abs(x));
    });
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
          .agree = agree,
          .advance = [this, way, traced = std::move(traced)](auto blocks, double* vectors,
                                                             double* gains) {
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

sparse_counts count_in_tasks(
    const sparse_trellis& graph,
    const std::function<void(std::span<const std::size_t>, sparse_counts&)>& count) {
  const std::size_t edges = graph.moves().edges.size();
  sparse_counts total{std::vector<double>(edges), graph.zero_tables()};
  // Each task clears and adds tables of its own, so it is given much more work than that.
  std::uint64_t task_cost = 4'000'000;
  for (const aligned_doubles& table : total.tables) task_cost += 200 * table.size();
  std::uint64_t work = 0;
  const std::vector<std::size_t> blocks = graph.blocks().all_blocks();
  for (const std::size_t block : blocks) work += graph.blocks()[block].letters * (edges + 32);
  const std::size_t groups = (blocks.size() + most_lanes - 1) / most_lanes;
  const std::size_t tasks =
      std::min(groups, std::bit_floor(std::clamp<std::size_t>(work / task_cost, 1, 256)));
  parallel_in_order(tasks, [&](std::size_t task) {
    const std::size_t first = groups * task / tasks * most_lanes;
    const std::size_t end = std::min(blocks.size(), groups * (task + 1) / tasks * most_lanes);
    sparse_counts own{std::vector<double>(edges), graph.zero_tables()};
    count(std::span(blocks).subspan(first, end - first), own);
    return [&total, own = std::move(own)] {
      std::ranges::transform(total.edges, own.edges, total.edges.begin(), std::plus());
      for (std::size_t k = 0; k < own.tables.size(); ++k)
        std::ranges::transform(total.tables[k], own.tables[k], total.tables[k].begin(),
                               std::plus());
    };
  });
  return total;
}

}  // namespace dnadice
