// Every alignment that some costs make the best (Pachter and Sturmfels 2004).
#pragma once

#include <span>
#include <vector>

#include "dnadice/align/pairs.hpp"
#include "dnadice/align/parametric/count_set.hpp"
#include "dnadice/geometry/minkowski.hpp"

namespace dnadice::align {

struct parametric_options {
  count_set counts;  ///< With the mode.
  geometry::range costs = counts.range_of({});
  strand strands = strand::forward;
  /// Whether pairs are solved side by side, so that each should not ask for every thread.
  bool one_of_many = false;
};

inline constexpr std::size_t most_vertices = 2'000'000;

struct vertex {
  geometry::normal_cone cone;  ///< Its counts, and the costs in range for which they are best.
  geometry::vector weights;    ///< Costs for which no other counts are as good.
  double share = 0;            ///< Of the range's volume, where the costs' magnitudes sum to 1.
  bool reverse = false;        ///< Whether, of the strands asked for, only the reverse has them.
};

/// The vertices of the alignment polytope that the range reaches, in rising order of counts. Each
/// is measured when it is asked for, so that millions fit in memory.
class alignment_polytope {
 public:
  alignment_polytope(letter_pair pair, const parametric_options& options);
  /// The Minkowski sum of several pairs' polytopes, whose fan is the common refinement of theirs.
  /// Each vertex sums one vertex of every pair, and within its cone none of those changes.
  alignment_polytope(std::span<const geometry::vertex_graph> terms,
                     const parametric_options& options);

  std::size_t size() const { return order_.size(); }
  vertex operator[](std::size_t k) const;
  std::vector<vertex> vertices() const;
  const geometry::fan& cones() const { return cones_; }

 private:
  alignment_polytope(geometry::fan cones, const parametric_options& options);
  void find_reverse_vertices(letter_pair pair, count_set counts);

  geometry::fan cones_;
  std::size_t dimension_;
  double whole_volume_;
  std::vector<std::size_t> order_;
  std::vector<char> reverse_;
};

/// All of those vertices.
std::vector<vertex> polytope_of(letter_pair pair, const parametric_options& options);

/// An alignment with the vertex's counts, on its strand. Its score is minus its cost.
alignment alignment_at(const vertex& chosen, letter_pair pair, count_set counts);

/// Whether every vertex has one: with free ends, the aligner takes no negative costs.
inline bool has_alignments(const parametric_options& options) {
  return options.counts.ends == mode::global || options.costs.is_positive();
}

struct job_size {
  double vertices = 0;
  double seconds = 0;  ///< On one core.
};

/// A rough forecast for a polytope. For a large job, it extrapolates from a short stretch.
job_size estimate_size(letter_pair pair, const parametric_options& options);

}  // namespace dnadice::align
