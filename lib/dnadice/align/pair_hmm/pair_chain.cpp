#include "dnadice/align/pair_hmm/pair_chain.hpp"

#include "dnadice/hmm/describe.hpp"
#include "dnadice/hmm/simulate.hpp"

namespace dnadice::align {
namespace {

/// The HMM of the kinds of column. What it emits means nothing.
hmm::model column_chain(const pair_model& model) {
  const double onward = 1 - model.next(grid::match, pair_model::end);
  hmm::definition columns;
  for (const grid::state from : grid::all_states) {
    hmm::state_definition own{std::to_string(from)};
    own.start = model.next(grid::match, from) / onward;
    for (const grid::state to : grid::all_states)
      own.next.emplace_back(std::to_string(to), model.next(from, to));
    if (model.has_end()) own.end = model.next(from, pair_model::end);
    columns.states.push_back(std::move(own));
  }
  return hmm::model(std::move(columns));
}

}  // namespace

pair_description describe(const pair_model& model) {
  const hmm::description chain = hmm::describe(column_chain(model));
  pair_description result{};
  for (const grid::state kind : grid::all_states) {
    result.share[kind] = chain.states[kind].share;
    result.mean_length[kind] = chain.states[kind].mean_length;
  }
  const auto strong = [](unsigned base) { return base == 1 || base == 2 ? 1.0 : 0.0; };
  std::array<double, 3> by_substitution{};
  for (unsigned a = 0; a < 4; ++a) {
    result.gc[grid::insertion] += strong(a) * model.inserted(a);
    result.gc[grid::deletion] += strong(a) * model.deleted(a);
    for (unsigned b = 0; b < 4; ++b) {
      result.gc[grid::match] += (strong(a) + strong(b)) / 2 * model.pair(a, b);
      by_substitution[static_cast<std::size_t>(substitution_of(a, b))] += model.pair(a, b);
    }
  }
  const auto [same, transitions, transversions] = by_substitution;
  result.identity = same;
  result.transition_ratio = transitions > 0 ? transitions / transversions : 0;
  return result;
}

simulated_pair simulate(const pair_model& model, std::optional<std::uint64_t> columns,
                        random_numbers& random) {
  simulated_pair drawn;
  hmm::simulate(
      column_chain(model), columns, random, [](std::string_view) {},
      [&](std::span<const hmm::segment> runs) {
        for (const hmm::segment& each : runs)
          drawn.path.append(static_cast<grid::state>(each.label), each.length());
      });
  const auto draw = [&](std::size_t first, std::size_t size) {
    return random.pick(model.probabilities().subspan(first, size));
  };
  drawn.path.for_each_column([&](const column& at) {
    constexpr std::string_view letters = "ACGT";
    if (at.kind == grid::insertion) drawn.query += letters[draw(pair_model::inserted_at(0), 4)];
    if (at.kind == grid::deletion) drawn.target += letters[draw(pair_model::deleted_at(0), 4)];
    if (at.kind != grid::match) return;
    const std::size_t both = draw(pair_model::pair_at(0, 0), 16);
    drawn.query += letters[both / 4];
    drawn.target += letters[both % 4];
  });
  return drawn;
}

}  // namespace dnadice::align
