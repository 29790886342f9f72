#include "dnadice/align/parametric/questions.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "dnadice/align/aligner.hpp"
#include "dnadice/align/parametric/summary.hpp"
#include "dnadice/geometry/measure.hpp"
#include "dnadice/geometry/sensitivity.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::align {
namespace {

/// A letter that no best alignment holds is in no stable column.
void merge_faces(std::vector<std::int64_t>& known, const std::vector<std::int64_t>& seen) {
  known.resize(seen.size(), ties::unseen);
  for (std::size_t k = 0; k < seen.size(); ++k)
    ties::merge(known[k], seen[k] == ties::unseen ? ties::varies : seen[k]);
}

void require_positive(const geometry::range& costs) {
  if (!costs.is_positive())
    throw usage_error(remedy{"cone"}, "a given alignment and a sensitivity need positive costs");
}

alignment without_free_gaps(alignment path, mode ends) {
  const auto is_free = [&](const run& gap, bool outermost) {
    if (gap.kind == grid::match || ends == mode::global) return false;
    return ends == mode::local ||
           (outermost && (ends == mode::overlap || gap.kind == grid::deletion));
  };
  for (bool first = true; !path.runs.empty() && is_free(path.runs.front(), first); first = false) {
    const run gap = path.runs.front();
    (gap.kind == grid::insertion ? path.query_start : path.target_start) += gap.length;
    path.runs.erase(path.runs.begin());
  }
  for (bool last = true; !path.runs.empty() && is_free(path.runs.back(), last); last = false)
    path.runs.pop_back();
  return path;
}

geometry::approach approach_of(std::span<const given_alignment> given,
                               const parametric_options& options) {
  std::vector<summary_oracle> oracles;
  geometry::point counts{};
  for (const given_alignment& each : given) {
    if (each.path.query_end() != each.letters.query.size() ||
        each.path.target_end() != each.letters.target.size())
      throw error("a given alignment must hold all the letters; choose whole rows, by name");
    oracles.emplace_back(each.letters, options);
    const alignment counted = without_free_gaps(each.path, options.counts.ends);
    counts = geometry::translated(counts, options.counts.point_of(counted, each.letters));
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
  geometry::hull_options hull = oracles.at(0).options();
  if (oracles.size() > 1) hull = {.batch = hull.batch};
  return geometry::nearest_approach(counts, options.costs, best_sums, hull);
}

/// A pair on the strands asked for.
class strand_pairs {
 public:
  strand_pairs(letter_pair pair, strand strands)
      : pair_(pair), complement_(reverse_complement(pair.query)), strands_(strands) {}

  letter_pair operator[](bool reverse) const {
    return {reverse ? std::string_view(complement_) : pair_.query, pair_.target};
  }

  /// The best alignment of each strand that the other does not beat, with whether it is reverse.
  std::vector<std::pair<bool, alignment>> best(const scoring& rules) const {
    std::vector<std::pair<bool, alignment>> found;
    for (const bool reverse : {false, true}) {
      if (strands_ != (reverse ? strand::forward : strand::reverse))
        found.emplace_back(reverse, best_alignment((*this)[reverse], rules));
    }
    const std::int64_t most = std::max(found.front().second.score, found.back().second.score);
    std::erase_if(found, [&](const auto& each) { return each.second.score < most; });
    return found;
  }

 private:
  letter_pair pair_;
  std::string complement_;
  strand strands_;
};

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
    throw usage_error(remedy{"counts"},
                      "transitions and transversions score apart, so they must be counted apart");
  if (!counts.has_gaps && weights.gap != 0)
    throw usage_error(remedy{"gap"}, "gaps are not counted, so their cost must be 0");
  std::vector<std::int64_t> values{transition, weights.space, weights.gap};
  if (counts.splits_mismatches) values.insert(values.begin() + 1, transversion);

  std::vector<score_axis> axes;
  if (counts.has_matches()) {
    values.insert(values.begin(), weights('A', 'A'));
  } else {
    axes.push_back({"match", weights('A', 'A'), geometry::unit_vector(counts.space_axis())});
    std::fill_n(axes[0].step.begin(), counts.space_axis(), 2);
  }
  for (std::size_t k = 0; k < counts.dimension(); ++k) {
    axes.push_back({counts.names()[k], values[k], {}});
    axes.back().step[k] = 2;
  }
  return axes;
}

}  // namespace

stable_columns::stable_columns(letter_pair pair, const alignment_polytope& polytope,
                               const parametric_options& options)
    : reverse_(polytope[0].reverse) {
  const std::vector<geometry::vector> tried =
      geometry::critical_costs(polytope.cones(), options.costs);
  const strand_pairs sides(pair, options.strands);
  const auto other_strand_is_best = [&](const scoring& rules) {
    return options.strands == strand::both &&
           std::ranges::any_of(sides.best(rules),
                               [&](const auto& each) { return each.first != reverse_; });
  };
  std::mutex mutex;
  std::size_t done = 0;
  std::atomic<bool> none_left = false;
  parallel_for(tried.size(), [&](std::size_t k) {
    if (none_left) return;
    const scoring rules = options.counts.scoring_for(tried[k]);
    ties here = trace_ties(sides[reverse_], rules);
    if (other_strand_is_best(rules)) {
      std::ranges::fill(here.query_faces, ties::varies);
      std::ranges::fill(here.target_faces, ties::varies);
    }
    const std::scoped_lock lock(mutex);
    merge_faces(common_.query_faces, here.query_faces);
    merge_faces(common_.target_faces, here.target_faces);
    const auto varies = [](std::int64_t faced) { return faced == ties::varies; };
    none_left = std::ranges::all_of(common_.query_faces, varies) &&
                std::ranges::all_of(common_.target_faces, varies);
    report_progress(fmt::format("ties checked at {} of {} costs", ++done, tried.size()));
  });

  // Any best alignment holds them all, in order.
  column expected{};
  alignment_at(polytope[0], pair, options.counts).for_each_column([&](column at) {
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

optimality optimality_of(std::span<const given_alignment> given,
                         const parametric_options& options) {
  require_positive(options.costs);
  if (options.strands == strand::reverse)
    throw usage_error(remedy{"strand"}, "a given alignment is on the forward strand");
  const geometry::approach found = approach_of(given, options);
  const std::size_t dimension = options.costs.dimension;
  optimality result{
      optimality::never_best,
      geometry::to_double(found.excess_numerator) / geometry::to_double(found.excess_denominator),
      {found.cone, geometry::sum_of_rays(found.cone)}};
  if (found.excess_numerator != 0) return result;
  if (const auto inside = geometry::interior_costs(found.cone, dimension)) {
    result.best = optimality::only_best;
    result.nearest.weights = *inside;
    result.nearest.share =
        geometry::volume(found.cone, dimension) / geometry::volume(options.costs);
  } else if (options.costs.contains(result.nearest.weights)) {
    result.best = optimality::tied_best;
  }
  return result;
}

sensitivity sensitivity_of(letter_pair pair, const scores& weights,
                           const parametric_options& options) {
  require_positive(options.costs);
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
  const strand_pairs sides(pair, options.strands);
  const auto [reverse, path] = sides.best({weights, options.counts.ends}).front();
  sensitivity result{options.counts.point_of(path, sides[reverse]), reverse, {}};
  std::vector<geometry::vector> directions;
  for (const score_axis& axis : axes)
    directions.insert(directions.end(), {geometry::negated(axis.step), axis.step});
  const summary_oracle oracle(pair, options);
  const std::vector<geometry::step_length> moves = geometry::sensitivity(
      result.counts, costs, directions, options.costs, std::cref(oracle), oracle.options());
  const auto unit = static_cast<double>(weights.denominator);
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const auto moved = [&](int sign, geometry::step_length by) {
      const geometry::integer numerator =
          geometry::multiply_add(axes[k].value, by.denominator, sign * by.numerator);
      return geometry::to_double(numerator) / (geometry::to_double(by.denominator) * unit);
    };
    result.intervals.push_back({axes[k].name, static_cast<double>(axes[k].value) / unit,
                                moved(-1, moves[2 * k]), moved(1, moves[2 * k + 1])});
  }
  return result;
}

}  // namespace dnadice::align
