#include "dnadice/align/pair_hmm/pair_chain.hpp"

#include <fmt/core.h>

#include "dnadice/hmm/describe.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/hmm/simulate.hpp"

namespace dnadice::align {
namespace {

/// The HMM of the kinds of column. What it emits means nothing.
hmm::model column_chain(const pair_model& model) {
  const double onward = 1 - model.next(grid::match, pair_model::end);
  std::string text = "format = 1\nkind = 'hmm'\n";
  for (const grid::state from : grid::all_states) {
    text += fmt::format(
        "[[state]]\nname = '{0}'\nstart = {1}\nnext = {{ 0 = {2}, 1 = {3}, 2 = {4} }}\n"
        "emit = [1, 0, 0, 0]\n",
        static_cast<int>(from), model.next(grid::match, from) / onward, model.next(from, 0),
        model.next(from, 1), model.next(from, 2));
    if (model.has_end()) text += fmt::format("end = {}\n", model.next(from, pair_model::end));
  }
  return hmm::read_model(model_value::parse(text, "the pair HMM's states"));
}

}  // namespace

pair_description describe(const pair_model& model) {
  const hmm::model chain = column_chain(model);
  const std::vector<double> shares = hmm::stationary_shares(chain);
  pair_description result{};
  for (const grid::state kind : grid::all_states) {
    result.share[kind] = shares[kind];
    result.mean_length[kind] = hmm::mean_length(chain, kind);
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
