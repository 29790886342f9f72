#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "dnadice/geometry/vectors.hpp"

namespace dnadice::geometry {

/// A polyhedral cone in both descriptions, as inequalities and as lines and extreme rays, kept in
/// step while inequalities are added (Motzkin's double description method). The rays know their
/// neighbours, so a cut costs only what it removes. Degenerate and flat cones are ordinary.
class cone {
 public:
  using index = std::uint32_t;
  using index_list = boost::container::small_vector<index, 6>;

  struct ray {
    vector direction;
    index_list walls;  ///< The inequalities that it meets with equality, in rising order.
    index_list neighbours;
    bool alive = true;               ///< The place of a ray that was cut off is used again later.
    index measured_at = UINT32_MAX;  ///< The last wall that it was held against,
    integer slack = 0;               ///< and its product with that wall's normal.
  };

  /// The whole space of `dimension` costs, with the last coordinate too if `with_total`.
  explicit cone(std::size_t dimension, bool with_total = false);

  /// Keeps the part with normal·v ≥ 0. Returns false, and records no wall, if that is all of it.
  /// `outside`, a ray known to be cut off, saves the search for one.
  bool cut(const vector& normal, std::optional<index> outside = std::nullopt);

  const std::vector<vector>& walls() const { return walls_; }
  const std::vector<vector>& lines() const { return lines_; }
  const std::vector<ray>& rays() const { return rays_; }
  /// The rays that the last successful cut made.
  std::span<const index> new_rays() const { return new_rays_; }

  /// Starts to load a ray into the cache, or with `steps`, the rays so many edges from it.
  void prefetch(index r, int steps = 0) const;

  /// Vectors whose non-negative combinations are the cone: the rays, and each line both ways.
  std::vector<vector> generators() const;
  /// The rays on wall k are `rays[starts[k]]` up to `rays[starts[k + 1]]`.
  struct incidence {
    std::vector<index> starts;
    std::vector<index> rays;

    std::span<const index> on(std::size_t wall) const {
      return {rays.data() + starts[wall], rays.data() + starts[wall + 1]};
    }
  };
  incidence rays_by_wall() const;
  /// Whether the wall with these rays is one that later cuts did not make redundant.
  /// The cone must have an interior.
  bool is_facet(std::span<const index> on_wall) const;

 private:
  bool cut_line(const vector& normal);
  void cut_rays(index outside);
  void join_rays(std::span<const index> on_wall, std::span<const index> beyond);
  index add_ray(ray made);

  std::size_t dimension_;
  std::vector<vector> walls_;
  std::vector<vector> lines_;
  std::vector<ray> rays_;
  std::vector<index> new_rays_;
  std::vector<index> free_places_;
};

}  // namespace dnadice::geometry
