#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/geometry/hull.hpp"

namespace dnadice::geometry {

/// The vertices of a fan with the edges between them, which make a quick oracle.
class vertex_graph {
 public:
  vertex_graph() = default;
  explicit vertex_graph(const fan& cones);

  /// A vertex of least cost. The costs must lie in the closure of the fan's range.
  const point& best(const vector& costs) const;

 private:
  std::vector<point> vertices_;
  std::vector<std::vector<std::uint32_t>> neighbours_;
  std::size_t sample_stride_ = 1;
};

/// The fan of the polytopes' Minkowski sum, which is the common refinement of their fans.
fan fan_of_sum(std::span<const vertex_graph> polytopes, const range& costs,
               const hull_options& options);

}  // namespace dnadice::geometry
