#include "dnadice/align/parametric/many_pairs.hpp"

#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::align {

void refuse_large_jobs(const pair_list& pairs, const parametric_options& options,
                       double most_hours) {
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    check_stop();
    const sequence_pair pair = pairs[k];
    const job_size size = estimate_size(pair.letters(), options);
    const double hours = size.seconds / 3600;
    if (hours <= most_hours && size.vertices <= most_vertices) continue;
    throw error(
        size.vertices > most_vertices
            ? remedy{"range", "does so too, as in 'space <= gap <= 8*space'"}
            : remedy{"max_hours", "raises the limit"},
        "'{}' and '{}' ({} x {} letters) are too large: an estimated {:.0f} vertices and {:.3g} "
        "CPU hours, against limits of {} and {}. Fewer counts or a region make the job smaller",
        pair.query.name, pair.target.name, pair.query.letters.size(), pair.target.letters.size(),
        size.vertices, hours, most_vertices, most_hours);
  }
}

void for_each_pair(const pair_list& pairs, const parametric_options& options,
                   const pair_task& solve) {
  parametric_options each = options;
  each.one_of_many = pairs.size() >= 4 * thread_count();
  parallel_in_order(pairs.size(), [&](std::size_t k) {
    const sequence_pair pair = pairs[k];
    check_cells(pair, most_model_cells);
    job_control own = current_job() != nullptr ? *current_job() : job_control{};
    if (own.on_progress && pairs.size() > 1) {
      own.on_progress = [&pair, outer = own.on_progress](std::string_view line) {
        outer(fmt::format("pair {}: {}", pair.number, line));
      };
    }
    const job_scope scope(std::move(own));
    return solve(pair, each);
  });
}

alignment_polytope joint_polytope(const pair_list& pairs, const parametric_options& options) {
  std::vector<geometry::vertex_graph> polytopes(pairs.size());
  for_each_pair(pairs, options, [&](const sequence_pair& pair, const parametric_options& own) {
    polytopes[pairs.index_of(pair)] =
        geometry::vertex_graph(alignment_polytope(pair.letters(), own).cones());
    return [] {};
  });
  return {polytopes, options};
}

optimality joint_optimality(const pair_list& pairs, const parametric_options& options) {
  std::vector<sequence_pair> unpacked(pairs.size());
  std::vector<given_alignment> given;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    unpacked[k] = pairs[k];
    given.push_back({unpacked[k].letters(), pairs.given_alignment(k)});
  }
  return optimality_of(given, options);
}

}  // namespace dnadice::align
