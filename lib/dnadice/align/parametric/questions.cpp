#include "dnadice/align/parametric/questions.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "dnadice/align/aligner.hpp"
#include "dnadice/geometry/leeway.hpp"
#include "dnadice/geometry/measure.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {
namespace {

void merge_faces(std::vector<std::int64_t>& known, const std::vector<std::int64_t>& seen) {
  known.resize(seen.size(), ties::unseen);
  for (std::size_t k = 0; k < seen.size(); ++k) ties::merge(known[k], seen[k]);
}

geometry::approach approach_of(std::span<const given_alignment> given,
                               const parametric_options& options) {
  std::vector<summary_oracle> oracles;
  geometry::point counts{};
  for (const given_alignment& each : given) {
    oracles.emplace_back(each.letters, options.counts);
    counts = geometry::translated(counts, options.counts.point_of(each.path, each.letters));
  }
  const auto best_sums = [&](std::span<const geometry::question> questions) {
    std::vector<geometry::point> sums(questions.size());
    std::mutex mutex;
    parallel_for(oracles.size(), [&](std::size_t pair) {
      const std::vector<geometry::point> answers = oracles[pair](questions);
      const std::scoped_lock lock(mutex);
      std::ranges::transform(sums, answers, sums.begin(), geometry::translated);
    });
    return sums;
  };
  geometry::hull_options hull = hull_options_for(oracles.at(0), options);
  if (oracles.size() > 1)
    hull = {.batch = summary_sweep::lanes(), .on_progress = options.on_progress};
  return geometry::nearest_approach(counts, options.costs, best_sums, hull);
}

/// One of `align`'s scores, and what one more of it adds to twice the costs.
struct score_axis {
  std::string name;
  std::int64_t value;
  geometry::vector step;
};

std::vector<score_axis> axes_of(const scores& weights, count_set counts) {
  const std::int64_t transition = -weights('A', 'G');
  const std::int64_t transversion = -weights('A', 'C');
  if (!counts.splits_mismatches && transition != transversion)
    throw usage_error(
        "transitions and transversions score apart, so --counts must count them apart");
  if (!counts.has_gaps && weights.gap != 0)
    throw usage_error("--counts has no gap, so give --gap 0");
  std::vector<std::int64_t> values{transition, weights.space, weights.gap};
  if (counts.splits_mismatches) values.insert(values.begin() + 1, transversion);

  std::vector<score_axis> axes{
      {"match", weights('A', 'A'), geometry::unit_vector(counts.space_axis())}};
  std::fill_n(axes[0].step.begin(), counts.space_axis(), 2);
  for (std::size_t k = 0; k < counts.dimension(); ++k) {
    axes.push_back({counts.names()[k], values[k], {}});
    axes.back().step[k] = 2;
  }
  return axes;
}

}  // namespace

stable_columns::stable_columns(letter_pair pair, std::span<const vertex> polytope,
                               const parametric_options& options) {
  std::vector<geometry::region> fan;
  for (const vertex& each : polytope) fan.push_back(each.cone);
  const std::vector<geometry::vector> tried = geometry::critical_costs(fan, options.costs);
  std::mutex mutex;
  std::size_t done = 0;
  std::atomic<bool> none_left = false;
  parallel_for(tried.size(), [&](std::size_t k) {
    if (none_left) return;
    const ties here = trace_ties(pair, {options.counts.scores_for(tried[k])});
    const std::scoped_lock lock(mutex);
    merge_faces(common_.query_faces, here.query_faces);
    merge_faces(common_.target_faces, here.target_faces);
    const auto varies = [](std::int64_t faced) { return faced == ties::varies; };
    none_left = std::ranges::all_of(common_.query_faces, varies) &&
                std::ranges::all_of(common_.target_faces, varies);
    if (options.on_progress)
      options.on_progress(fmt::format("ties checked at {} of {} costs", ++done, tried.size()));
  });

  // Any best alignment holds them all, in order.
  column expected{};
  alignment_at(polytope.front(), pair, options.counts).for_each_column([&](column at) {
    if (!contains(at)) return;
    if (at.kind == grid::insertion) at.target = 0;
    if (at.kind == grid::deletion) at.query = 0;
    if (stretches_.empty() || at.kind != expected.kind || at.query != expected.query ||
        at.target != expected.target)
      stretches_.push_back({at, 0});
    ++stretches_.back().length;
    expected = {at.kind, at.query + (at.kind != grid::deletion ? 1 : 0),
                at.target + (at.kind != grid::insertion ? 1 : 0)};
  });
}

bool stable_columns::contains(const column& at) const {
  if (at.kind == grid::deletion) return common_.target_faces[at.target] == ties::with_space;
  return common_.query_faces[at.query] ==
         (at.kind == grid::match ? static_cast<std::int64_t>(at.target) : ties::with_space);
}

verdict judge(std::span<const given_alignment> given, const parametric_options& options) {
  const geometry::approach found = approach_of(given, options);
  const std::size_t dimension = options.costs.dimension;
  verdict result{
      verdict::never_best,
      geometry::to_double(found.excess_numerator) / geometry::to_double(found.excess_denominator),
      {found.cone, geometry::sum_of_rays(found.cone)}};
  if (found.excess_numerator != 0) return result;
  if (const auto inside = geometry::interior_costs(found.cone, dimension)) {
    result.best = verdict::only_best;
    result.nearest.weights = *inside;
    result.nearest.share =
        geometry::volume(found.cone, dimension) / geometry::volume(options.costs);
  } else if (options.costs.contains(result.nearest.weights)) {
    result.best = verdict::tied_best;
  }
  return result;
}

sensitivity sensitivity_of(letter_pair pair, const scores& weights,
                           const parametric_options& options) {
  const std::vector<score_axis> axes = axes_of(weights, options.counts);
  geometry::vector costs{};
  for (const score_axis& axis : axes) {
    for (std::size_t k = 0; k < costs.size(); ++k) costs[k] += axis.value * axis.step[k];
  }
  const auto excluded = [&](const geometry::vector& wall) {
    return geometry::dot(wall, costs) < 0;
  };
  if (geometry::total_magnitude(costs) == 0 ||
      std::ranges::any_of(options.costs.normals(), excluded))
    throw usage_error("the scores lie outside the range of costs");
  sensitivity result{options.counts.point_of(best_alignment(pair, {weights}), pair), {}};
  std::vector<geometry::vector> directions;
  for (const score_axis& axis : axes)
    directions.insert(directions.end(), {geometry::negated(axis.step), axis.step});
  const summary_oracle oracle(pair, options.counts);
  const std::vector<geometry::leeway> moves =
      geometry::leeways(result.counts, costs, directions, options.costs, std::cref(oracle),
                        hull_options_for(oracle, options));
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const auto moved = [&](int sign, geometry::leeway by) {
      const geometry::integer numerator =
          geometry::multiply_add(axes[k].value, by.denominator, sign * by.numerator);
      return geometry::to_double(numerator) / geometry::to_double(by.denominator);
    };
    result.intervals.push_back(
        {axes[k].name, axes[k].value, moved(-1, moves[2 * k]), moved(1, moves[2 * k + 1])});
  }
  return result;
}

}  // namespace dnadice::align
