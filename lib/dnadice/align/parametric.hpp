// Every global alignment that some costs make the best (Pachter and Sturmfels 2004).
#pragma once

#include <span>
#include <vector>

#include "dnadice/align/parametric/summary.hpp"
#include "dnadice/geometry/minkowski.hpp"

namespace dnadice::align {

struct parametric_options {
  count_set counts;
  geometry::range costs;
  progress on_progress = {};
  /// Whether pairs are solved side by side, so that each should not ask for every thread.
  bool one_of_many = false;
};

inline constexpr std::size_t most_vertices = 2'000'000;

struct vertex {
  geometry::region cone;     ///< Its counts, and the costs in range for which they are best.
  geometry::vector weights;  ///< Costs for which no other counts are as good.
  double share = 0;          ///< Of the range's volume, where the costs' magnitudes sum to 1.
};

/// The vertices of the alignment polytope that the range reaches, in rising order of counts.
std::vector<vertex> polytope_of(letter_pair pair, const parametric_options& options);

/// The same vertices, as `common_refinement` takes them.
geometry::vertex_graph graph_of(letter_pair pair, const parametric_options& options);

/// The common refinement of several pairs' fans. Each vertex sums one vertex of every pair, and
/// within its cone none of those changes.
std::vector<vertex> common_refinement(std::span<const geometry::vertex_graph> polytopes,
                                      const parametric_options& options);

/// An alignment with the vertex's counts. Its score is minus its cost.
alignment alignment_at(const vertex& chosen, letter_pair pair, count_set counts);

struct job_size {
  double vertices = 0;
  double seconds = 0;  ///< On one core.
};

/// A rough forecast for `polytope_of`. For a large job, it extrapolates from a short stretch.
job_size estimate_size(letter_pair pair, const parametric_options& options);

/// The hull's options for a pair under these.
geometry::hull_options hull_options_for(const summary_oracle& oracle,
                                        const parametric_options& options);

}  // namespace dnadice::align
