#include "dnadice/geometry/bound.hpp"

#include <algorithm>
#include <cmath>

namespace dnadice::geometry {
namespace {

using reals = std::array<double, max_dimension>;

double inner(const reals& a, const reals& b) {
  return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
}

void add_scaled(reals& sum, double factor, const reals& term) {
  for (std::size_t k = 0; k < max_dimension; ++k) sum[k] += factor * term[k];
}

/// Adds non-negative multiples of half-spaces to the objective. What is left of the sum of
/// normals is bounded over the box, so that any multipliers give a true bound.
class bound_proof {
 public:
  bound_proof(std::size_t axis, const point& corner) : corner_(corner) { residue_[axis] = 1; }

  void add(double multiplier, const half_space& plane) {
    if (!(multiplier > 0)) return;
    add_scaled(residue_, multiplier, plane.normal);
    bound_ -= multiplier * plane.offset;
    size_ += multiplier * (std::abs(plane.offset) + static_cast<double>(std::ranges::max(corner_)));
  }

  double bound() const {
    constexpr double rounding = 1e-13;  // Hundreds of times what these few operations can lose.
    double total = bound_ + rounding * size_ + 1e-6;
    for (std::size_t k = 0; k < max_dimension; ++k)
      total += std::max(residue_[k], 0.0) * static_cast<double>(corner_[k]);
    return total;
  }

 private:
  point corner_;
  reals residue_{};
  double bound_ = 0;
  double size_ = 0;
};

/// The dual simplex method, from the far corner of the box.
class dual_simplex {
 public:
  dual_simplex(std::size_t axis, const point& corner) : axis_(axis), corner_(corner) {
    for (std::size_t k = 0; k < max_dimension; ++k) {
      vertex_[k] = static_cast<double>(corner[k]);
      box_[k].normal[k] = edges_[k][k] = -1;
      box_[k].offset = -vertex_[k];
      box_[max_dimension + k].normal[k] = 1;
      basis_[k] = &box_[k];
    }
  }

  double solve(std::span<const half_space> known) {
    constexpr int most_pivots = 24;
    bound_proof proof(axis_, corner_);
    for (int pivots = 0; pivots < most_pivots; ++pivots) {
      const half_space* const entering = most_violated(known);
      if (entering == nullptr) break;
      if (pivot(*entering)) continue;
      // Infeasible: this combination of planes lowers the bound without end.
      constexpr double far = 1e9;
      proof.add(far, *entering);
      for (std::size_t k = 0; k < max_dimension; ++k)
        proof.add(-far * inner(entering->normal, edges_[k]), *basis_[k]);
      break;
    }
    bound_proof finite(axis_, corner_);
    for (std::size_t k = 0; k < max_dimension; ++k) {
      proof.add(-edges_[k][axis_], *basis_[k]);
      finite.add(-edges_[k][axis_], *basis_[k]);
    }
    return std::min(finite.bound(), proof.bound());
  }

 private:
  const half_space* most_violated(std::span<const half_space> known) const {
    const half_space* worst = nullptr;
    double depth = 1e-7;
    for (const std::span<const half_space> planes : {known, std::span<const half_space>(box_)}) {
      for (const half_space& plane : planes) {
        const double violation = plane.offset - inner(plane.normal, vertex_);
        worst = violation > depth ? &plane : worst;
        depth = std::max(depth, violation);
      }
    }
    return worst;
  }

  // Moves to the plane along the edge that gives up least of the objective.
  bool pivot(const half_space& entering) {
    reals slopes{};
    std::size_t leaving = max_dimension;
    for (std::size_t k = 0; k < max_dimension; ++k) {
      slopes[k] = inner(entering.normal, edges_[k]);
      if (slopes[k] > 1e-9 && (leaving == max_dimension || edges_[k][axis_] * slopes[leaving] >
                                                               edges_[leaving][axis_] * slopes[k]))
        leaving = k;
    }
    if (leaving == max_dimension) return false;
    for (double& coordinate : edges_[leaving]) coordinate /= slopes[leaving];
    add_scaled(vertex_, entering.offset - inner(entering.normal, vertex_), edges_[leaving]);
    for (std::size_t k = 0; k < max_dimension; ++k) {
      if (k != leaving) add_scaled(edges_[k], -slopes[k], edges_[leaving]);
    }
    basis_[leaving] = &entering;
    return true;
  }

  std::size_t axis_;
  point corner_;
  std::array<half_space, 2 * max_dimension> box_;
  std::array<const half_space*, max_dimension> basis_{};
  std::array<reals, max_dimension> edges_{};  ///< Edge k leaves plane k and keeps the others.
  reals vertex_{};
};

}  // namespace

half_space::half_space(const vector& costs, integer least) {
  const double scale = 1 / to_double(total_magnitude(costs));
  for (std::size_t k = 0; k < max_dimension; ++k) normal[k] = to_double(costs[k]) * scale;
  offset = to_double(least) * scale;
}

std::int64_t upper_bound(std::size_t axis, const point& corner, std::span<const half_space> known) {
  const double bound = dual_simplex(axis, corner).solve(known);
  if (!(bound < static_cast<double>(corner[axis]))) return corner[axis];
  return bound < 0 ? -1 : static_cast<std::int64_t>(bound);
}

}  // namespace dnadice::geometry
