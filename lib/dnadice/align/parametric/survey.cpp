#include "dnadice/align/parametric/survey.hpp"

#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {

pair_survey survey(letter_pair pair, const survey_request& wanted) {
  pair_survey result{polytope_of(pair, wanted.options)};
  result.alignments.resize(wanted.alignments ? result.vertices.size() : 0);
  parallel_for(result.alignments.size(), [&](std::size_t k) {
    result.alignments[k] = alignment_at(result.vertices[k], pair, wanted.options.counts);
  });
  if (wanted.stable) result.stable.emplace(pair, result.vertices, wanted.options);
  return result;
}

void refuse_large_jobs(const pair_list& pairs, const parametric_options& options,
                       double most_hours) {
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const sequence_pair pair = pairs[k];
    const job_size size = estimate_size(pair.letters(), options);
    const double hours = size.seconds / 3600;
    if (hours <= most_hours && size.vertices <= most_vertices) continue;
    throw error(
        "'{}' and '{}' ({} x {} letters) are too large: an estimated {:.0f} vertices and {:.3g} "
        "CPU hours, against limits of {} and {} (--max-hours). Narrow the job with --range, as in "
        "'space <= gap <= 8*space', with fewer --counts, or with a --region",
        pair.query.name, pair.target.name, pair.query.letters.size(), pair.target.letters.size(),
        size.vertices, hours, most_vertices, most_hours);
  }
}

void for_each_pair(const pair_list& pairs, const parametric_options& options,
                   const pair_task& solve) {
  parametric_options each = options;
  each.one_of_many = pairs.size() >= 4 * thread_count();
  pairs.for_each_batch(16 * thread_count(), [&](std::span<const sequence_pair> batch) {
    std::vector<std::function<void()>> results(batch.size());
    parallel_for(batch.size(), [&](std::size_t k) {
      parametric_options own = each;
      if (options.on_progress && pairs.size() > 1) {
        own.on_progress = [&](std::string_view line) {
          options.on_progress(
              fmt::format("pair {} of {}: {}", pairs.index_of(batch[k]) + 1, pairs.size(), line));
        };
      }
      results[k] = solve(batch[k], own);
    });
    for (const std::function<void()>& finish : results) finish();
  });
}

std::vector<vertex> joint_polytope(const pair_list& pairs, const parametric_options& options) {
  std::vector<geometry::vertex_graph> polytopes(pairs.size());
  for_each_pair(pairs, options, [&](const sequence_pair& pair, const parametric_options& own) {
    polytopes[pairs.index_of(pair)] = graph_of(pair.letters(), own);
    return [] {};
  });
  return common_refinement(polytopes, options);
}

verdict joint_verdict(const pair_list& pairs, const parametric_options& options) {
  std::vector<sequence_pair> unpacked(pairs.size());
  std::vector<given_alignment> given;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    unpacked[k] = pairs[k];
    given.push_back({unpacked[k].letters(), pairs.given_alignment(k)});
  }
  return judge(given, options);
}

}  // namespace dnadice::align
