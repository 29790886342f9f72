#include "dnadice/geometry/pocket.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>

#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/geometry/pocket.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/support/simd/select-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {
namespace {

using geometry::half_space;
constexpr std::size_t axes = geometry::pocket_dimension;

/// A number for each of the linear programs that are solved side by side.
using programs = pack<double, 2 * axes>;
using program_vector = std::array<programs, axes>;

void for_axes(const auto& visit) {
#pragma GCC unroll 4
  for (std::size_t k = 0; k < axes; ++k) visit(k);
}

programs inner(const program_vector& a, const program_vector& b) {
  return multiply_add(a[0], b[0], a[1] * b[1]) + multiply_add(a[2], b[2], a[3] * b[3]);
}

struct program_plane {
  program_vector normal;
  programs offset;
};

/// The dual simplex method, from the corner of the box that each objective likes best.
class dual_simplex {
 public:
  dual_simplex(const program_vector& objective, const std::array<double, axes>& corner)
      : objective_(objective), corner_(corner) {
    const programs zero(0);
    for_axes([&](std::size_t k) {
      vertex_[k] = where_above(objective[k], zero, programs(corner[k]), zero);
      edges_[k].fill(zero);
      edges_[k][k] = where_above(objective[k], zero, programs(-1), programs(1));
      basis_[k] = {edges_[k], zero - vertex_[k]};
    });
  }

  /// Plane 0 must be all zeros: it is what a finished program takes.
  void solve(std::span<const half_space> planes) {
    constexpr int most_pivots = 16;
    constexpr double tolerance = 1e-3;
    for (int pivots = 0; pivots < most_pivots; ++pivots) {
      program_vector away;
      for_axes([&](std::size_t k) { away[k] = programs(0) - vertex_[k]; });
      programs depth(tolerance);
      programs worst(0);
      programs number(0);
      for (const half_space& plane : planes.subspan(1)) {
        programs excess(plane.offset);
        for_axes([&](std::size_t k) {
          excess = multiply_add(programs(plane.normal[k]), away[k], excess);
        });
        number = number + programs(1);
        worst = where_above(excess, depth, number, worst);
        depth = max(depth, excess);
      }
      std::array<double, programs::size> chosen{};
      worst.store(chosen.data());
      if (std::ranges::max(chosen) == 0) return;
      pivot(gathered(planes, chosen), depth);
    }
  }

  /// Adds non-negative multiples of the basis to the objective. What is left of the sum of normals
  /// is bounded over the box, so that any multipliers give a true bound.
  programs proved_bound() const {
    constexpr double rounding = 1e-13;  // Hundreds of times what these few operations can lose.
    const programs zero(0);
    const programs largest(std::ranges::max(corner_));
    program_vector residue = objective_;
    programs bound(1e-6);
    programs size = largest;
    for_axes([&](std::size_t b) {
      const programs multiplier = max(zero, zero - inner(objective_, edges_[b]));
      const auto& [normal, offset] = basis_[b];
      for_axes([&](std::size_t k) { residue[k] = residue[k] + multiplier * normal[k]; });
      bound = bound - multiplier * offset;
      size = size + multiplier * (max(offset, zero - offset) + largest);
    });
    for_axes([&](std::size_t k) { bound = bound + max(zero, residue[k]) * programs(corner_[k]); });
    return bound + programs(rounding) * size;
  }

 private:
  static program_plane gathered(std::span<const half_space> planes,
                                const std::array<double, programs::size>& chosen) {
    std::array<std::array<double, programs::size>, axes + 1> parts;
    for (std::size_t lane = 0; lane < programs::size; ++lane) {
      const half_space& plane = planes[static_cast<int>(chosen[lane])];
      for_axes([&](std::size_t k) { parts[k][lane] = plane.normal[k]; });
      parts[axes][lane] = plane.offset;
    }
    program_plane result;
    for_axes([&](std::size_t k) { result.normal[k] = programs::load(parts[k].data()); });
    result.offset = programs::load(parts[axes].data());
    return result;
  }

  // Moves to the plane along the edge that gives up least of the objective. A program that has no
  // such edge stays as it is.
  void pivot(const program_plane& entering, const programs& distance) {
    const programs least_slope(1e-9);
    program_vector slopes;
    program_vector along;
    along.fill(programs(0));
    programs leaving(-1);
    programs best_rate(-HUGE_VAL);
    programs best_step(0);
    for_axes([&](std::size_t b) {
      slopes[b] = inner(entering.normal, edges_[b]);
      const programs step = programs(1) / max(slopes[b], least_slope);
      const programs rate =
          where_above(slopes[b], least_slope, inner(objective_, edges_[b]) * step, best_rate);
      leaving = where_above(rate, best_rate, programs(b), leaving);
      best_step = where_above(rate, best_rate, step, best_step);
      for_axes(
          [&](std::size_t k) { along[k] = where_above(rate, best_rate, edges_[b][k], along[k]); });
      best_rate = max(rate, best_rate);
    });
    for_axes([&](std::size_t k) {
      along[k] = along[k] * best_step;
      vertex_[k] = multiply_add(distance, along[k], vertex_[k]);
    });
    for_axes([&](std::size_t b) {
      const auto replace = [&](programs& own, const programs& if_leaving, const programs& if_not) {
        own = where_equal(leaving, programs(b), if_leaving, if_not);
      };
      for_axes([&](std::size_t k) {
        replace(edges_[b][k], along[k], edges_[b][k] - slopes[b] * along[k]);
        replace(basis_[b].normal[k], entering.normal[k], basis_[b].normal[k]);
      });
      replace(basis_[b].offset, entering.offset, basis_[b].offset);
    });
  }

  program_vector objective_;
  program_vector vertex_;
  std::array<program_vector, axes> edges_;  ///< Edge k leaves plane k and keeps the others.
  std::array<program_plane, axes> basis_;
  std::array<double, axes> corner_;
};

}  // namespace

/// Bounds x[k] in lane k and −x[k] in lane `axes` + k, but −`costs`·x in that of the loose axis.
HWY_FLATTEN void bound_pocket(const half_space& costs, const geometry::point_limits& limits,
                              std::span<const half_space> planes, double* bounds) {
  std::array<double, axes> corner{};
  program_vector objective;
  for_axes([&](std::size_t k) {
    corner[k] = static_cast<double>(limits.corner[k]);
    std::array<double, programs::size> weights{};
    weights[k] = 1;
    weights[axes + k] = -1;
    weights[axes + limits.loose_axis] = -costs.normal[k];
    objective[k] = programs::load(weights.data());
  });
  dual_simplex simplex(objective, corner);
  simplex.solve(planes);
  simplex.proved_bound().store(bounds);
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice {

HWY_EXPORT(bound_pocket);

geometry::half_space::half_space(const vector& costs, integer least) {
  const double scale = 1 / to_double(total_magnitude(costs));
  for (std::size_t k = 0; k < normal.size(); ++k) normal[k] = to_double(costs[k]) * scale;
  offset = to_double(least) * scale;
}

std::optional<geometry::pocket> geometry::pocket_of(const vector& costs, integer known_cost,
                                                    const point_limits& limits,
                                                    std::span<const half_space> known) {
  boost::container::small_vector<half_space, 96> planes(1 + 2 * pocket_dimension);
  for (std::size_t k = 0; k < pocket_dimension; ++k) {
    planes[1 + 2 * k].normal[k] = 1;
    planes[2 + 2 * k].normal[k] = -1;
    planes[2 + 2 * k].offset = -static_cast<double>(limits.corner[k]);
  }
  planes.emplace_back(negated(costs), -known_cost - 1);
  planes.insert(planes.end(), known.begin(), known.end());
  const half_space cheaper(costs, known_cost - 1);
  std::array<double, 2 * pocket_dimension> bounds{};
  HWY_DYNAMIC_DISPATCH(bound_pocket)
  (cheaper, limits, {planes.data(), planes.size()}, bounds.data());

  const double least = -bounds[pocket_dimension + limits.loose_axis];
  if (least > cheaper.offset) return std::nullopt;
  pocket found{{}, limits.corner, least * to_double(total_magnitude(costs)), to_double(known_cost)};
  for (std::size_t k = 0; k < pocket_dimension; ++k) {
    if (bounds[k] < static_cast<double>(limits.corner[k]))
      found.high[k] = static_cast<std::int64_t>(bounds[k]);
    if (const double low = -bounds[pocket_dimension + k]; low > 0 && k != limits.loose_axis)
      found.low[k] = static_cast<std::int64_t>(low);
  }
  return found;
}

}  // namespace dnadice
#endif
