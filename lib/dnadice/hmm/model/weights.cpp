// From the parameters to the automaton's weights, and from the uses of those back to counts.

#include <algorithm>
#include <numeric>
#include <utility>

#include "dnadice/hmm/model/structure.hpp"
#include "dnadice/hmm/model/visits.hpp"

namespace dnadice::hmm {
namespace {

/// Calls `visit(first, survival)` for each table of lengths: its place in the parameters, and the
/// chance of lasting at least 1, 2, … letters.
void for_length_tables(const model_structure& shape, std::span<const double> parameters,
                       const auto& visit) {
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (!std::holds_alternative<std::vector<double>>(shape.defined.states[i].length)) continue;
    const auto row = parameters.subspan(shape.rows[i].length, shape.rows[i].length_size);
    std::vector<double> survival(row.size() + 1);
    std::partial_sum(row.rbegin(), row.rend(), survival.rbegin() + 1);
    visit(shape.rows[i].length, survival);
  }
}

/// Time reversal: a twin goes back along each move into its state as often as that move is made.
void reverse_moves(const model_structure& shape, std::span<double> factors) {
  if (shape.reversed_moves.empty()) return;
  const auto mirrored = [&](std::size_t i) { return shape.defined.states[i].mirror; };
  std::vector<weighted_move> moves;
  std::vector<double> entries(shape.size());
  for (const auto& [from, to, parameter] : shape.reversed_moves) {
    moves.push_back({from, to, factors[parameter]});
    if (!mirrored(from)) entries[from] = 1;
  }
  const std::vector<double> visits = expected_visits(moves, entries);
  // The least of flows keeps the rows of twins whole where no path comes.
  const auto flow = [&](const weighted_move& move) {
    return (visits[move.from] + 1e-200) * move.probability + 1e-300;
  };
  std::vector<double> inflow(shape.size());
  for (const weighted_move& move : moves) inflow[move.to] += flow(move);
  for (std::size_t k = 0; k < moves.size(); ++k) {
    const std::size_t to = moves[k].to;
    const double share = flow(moves[k]) / inflow[to];
    factors[shape.reversed(k)] =
        share < 1e-90 ? 0 : share * std::max(0.0, 1 - factors[shape.rows[to].end()]);
  }
}

/// Adds to each move the uses of its mirror image. The row of a mirrored state then holds both
/// strands, and any other row their mean.
void add_mirror_images(const model_structure& shape, std::span<const double> uses,
                       std::span<double> counts) {
  const auto add = [&](std::size_t from, std::size_t parameter, double image) {
    counts[parameter] = (uses[parameter] + image) / (shape.defined.states[from].mirror ? 1 : 2);
  };
  for (std::size_t k = 0; k < shape.reversed_moves.size(); ++k)
    add(shape.reversed_moves[k].from, shape.reversed_moves[k].parameter, uses[shape.reversed(k)]);
  for (std::size_t from = 0; from < shape.size() && !shape.reversed_moves.empty(); ++from) {
    for (const std::size_t to : shape.rows[from].targets) {
      const std::size_t origin = shape.image_of(to);
      const bool touches_twins = origin != to || shape.image_of(from) != from;
      if (!touches_twins || origin >= shape.size()) continue;
      const std::size_t image = shape.next_at(origin, shape.image_of(from));
      if (image != absent) add(from, shape.next_at(from, to), uses[image]);
    }
  }
}

/// Calls `visit(entry, row)` for each row of a table as the forward strand has it: the place of its
/// first entry in the table, and of the parameters that it comes from.
void for_rows(const model_structure& shape, std::size_t table, const auto& visit) {
  const table_source& source = shape.table_sources[table];
  const std::size_t period = shape.letters.words(source.order + 1);
  const std::size_t size = shape.letters.words(shape.tables[table].order + 1);
  for (std::size_t entry = 0; entry < size; entry += shape.letters.size())
    visit(entry, source.first + entry % period);
}

/// The part of a table in an array like the weights.
template <class Value>
std::span<Value> part_of(const model_structure& shape, std::size_t table, std::span<Value> all) {
  return all.subspan(shape.tables[table].first, shape.letters.words(shape.tables[table].order + 1));
}

void keep_allowed(std::span<double> row, const auto& allowed) {
  double dropped = 0;
  for (std::size_t x = 0; x < row.size(); ++x) dropped += allowed(x) ? 0 : std::exchange(row[x], 0);
  const double kept = std::accumulate(row.begin(), row.end(), 0.0);
  if (dropped == 0 || kept == 0) return;
  for (double& p : row) p /= kept;
}

}  // namespace

void drop_forbidden(const model_structure& shape, std::span<double> parameters) {
  const std::size_t width = shape.letters.size();
  std::vector<bool> used(parameters.size());
  for (std::size_t table = 0; table < shape.tables.size(); ++table) {
    const table_source& source = shape.table_sources[table];
    if (source.first == absent) continue;
    for_rows(shape, table, [&](std::size_t entry, std::size_t row) {
      for (std::size_t x = 0; x < width; ++x) {
        if (source.allowed.empty() || source.allowed[entry + x]) used[row + x] = true;
      }
    });
  }
  for (std::size_t row = shape.first_emission; row < shape.first_length; row += width) {
    bool any_left = false;
    for (std::size_t at = row; at < row + width; ++at) any_left |= used[at] && parameters[at] > 0;
    if (any_left)
      keep_allowed(parameters.subspan(row, width), [&](std::size_t x) { return used[row + x]; });
  }
}

std::vector<double> weights_at(const model_structure& shape, std::span<const double> parameters) {
  std::vector<double> factors(parameters.begin(), parameters.end());
  factors.resize(shape.reversed(shape.reversed_moves.size()));
  factors[shape.one()] = 1;
  factors[shape.half()] = 0.5;
  for_length_tables(shape, parameters, [&](std::size_t first, const std::vector<double>& survival) {
    for (std::size_t k = 0; survival[k] > 0; ++k) {
      factors[shape.going_on(first + k)] = survival[k + 1] / survival[k];
      factors[shape.going_on(first + k) + 1] = parameters[first + k] / survival[k];
    }
  });
  reverse_moves(shape, factors);

  std::vector<double> weights(shape.weight_count, 1);
  std::ranges::transform(shape.edge_factors, weights.begin(), [&](const auto& pair) {
    return factors[pair.first] * factors[pair.second];
  });
  const std::size_t width = shape.letters.size();
  for (std::size_t table = 0; table < shape.tables.size(); ++table) {
    const table_source& source = shape.table_sources[table];
    const std::span<double> own = part_of(shape, table, std::span(weights));
    for_rows(shape, table, [&](std::size_t entry, std::size_t row) {
      if (source.first == absent) {
        std::ranges::fill(own, 1 / static_cast<double>(width));
      } else {
        std::copy_n(&parameters[row], width, &own[entry]);
      }
      if (source.allowed.empty()) return;
      keep_allowed(own.subspan(entry, width),
                   [&](std::size_t x) { return source.allowed[entry + x]; });
    });
    // Complementing every letter of a word turns its number into the last minus that.
    if (source.complemented) std::ranges::reverse(own);
  }
  return weights;
}

std::vector<double> counts_of_uses(const model_structure& shape, std::span<const double> parameters,
                                   std::span<const double> uses) {
  std::vector<double> factors(shape.reversed(shape.reversed_moves.size()));
  for (std::size_t k = 0; k < shape.edges.size(); ++k) {
    factors[shape.edge_factors[k].first] += uses[k];
    factors[shape.edge_factors[k].second] += uses[k];
  }
  std::vector<double> counts(factors.begin(), factors.begin() + std::ssize(parameters));
  add_mirror_images(shape, factors, counts);

  // A visit that its chain's end cuts short is shared among the lengths that it might have had.
  for_length_tables(shape, parameters, [&](std::size_t first, const std::vector<double>& survival) {
    double cut_short = 0;
    for (std::size_t k = 0; survival[k] > 0; ++k) {
      const double* own = &factors[shape.going_on(first + k)];
      if (k > 0) cut_short += std::max(0.0, own[-2] - own[0] - own[1]) / survival[k];
      counts[first + k] = own[1] + cut_short * parameters[first + k];
    }
  });

  // A state draws again when it draws a forbidden letter, and those draws count too.
  const std::size_t width = shape.letters.size();
  for (std::size_t table = 0; table < shape.tables.size(); ++table) {
    const table_source& source = shape.table_sources[table];
    if (source.first == absent) continue;
    const std::span<const double> own = part_of(shape, table, uses);
    for_rows(shape, table, [&](std::size_t entry, std::size_t row) {
      double drawn = 0;
      double kept = 0;
      for (std::size_t x = 0; x < width; ++x) {
        const double used = own[source.complemented ? own.size() - 1 - entry - x : entry + x];
        counts[row + x] += used;
        drawn += used;
        if (!source.allowed.empty() && source.allowed[entry + x]) kept += parameters[row + x];
      }
      for (std::size_t x = 0; x < width && kept > 0; ++x) {
        if (!source.allowed[entry + x]) counts[row + x] += drawn * parameters[row + x] / kept;
      }
    });
  }
  return counts;
}

}  // namespace dnadice::hmm
