#pragma once

#include <span>
#include <vector>

#include "dnadice/homotopy/step_control.hpp"
#include "dnadice/homotopy/system.hpp"

namespace dnadice::homotopy {

/// The parameters q(t) = end + t·tangent + t²·bend, followed from t = 1 down to 0, where doubles
/// are dense. A random tangent misses the parameters at which two solutions meet.
struct arc {
  point end, tangent, bend;

  static arc between(const point& from, const point& to, const point& tangent);
  /// The same curve, the other way.
  arc reversed() const;
};

struct path {
  point x;  ///< The solution at `t`.
  const arc* along = nullptr;
  double t = 1;           ///< A path that starts at 0 is only polished.
  bool arrived = false;   ///< Whether Newton's method converged at t = 0.
  std::size_t steps = 0;  ///< Rejected ones included.
  /// If not, it only draws near t = 0, where Newton's method could slide along a curve of
  /// solutions.
  bool lands = true;
  point rest = {};  ///< What `x` rounds off, after quad-doubles.
};

/// Takes each path that has not arrived as far as it goes in that precision. Smaller `daring`
/// makes smaller steps. The result depends on neither the lane nor the thread that a path gets.
void track(const compiled_family& system, std::span<path> paths, precision digits,
           double daring = 1);

/// Tracks in doubles, and goes on in double-doubles with the paths that are stuck.
void track_adaptively(const compiled_family& system, std::span<path> paths);

/// For each solution at `q`, the second Taylor coefficient of its last unknown as q moves in that
/// direction. Each is a double-double, and so takes two entries.
point accelerations(const compiled_family& system, const point& q, const point& direction,
                    std::span<const point> solutions);

}  // namespace dnadice::homotopy
