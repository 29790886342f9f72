#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "dnadice/homotopy/program.hpp"

namespace dnadice::homotopy {

/// Builds functions of the unknowns `x` and the parameters `q`.
using formula = std::function<expressions(circuit&, const expressions& x, const expressions& q)>;

/// All that the solver knows of a model: as many equations F(x; q) = 0 as unknowns.
struct family {
  std::size_t unknowns = 0, parameters = 0;
  /// The equations are linear in q and the last `multipliers` unknowns, and can be solved for
  /// those wherever the other unknowns lie. The pairs (x, q) are then one irreducible variety,
  /// so that monodromy reaches every solution from one.
  std::size_t multipliers = 0;
  formula equations = {};
  formula observed = {};  ///< Functions that each certificate encloses too.
  formula hessian = {};   ///< A symmetric matrix whose inertia may be asked for.
  /// One function that tells the solutions apart; the fewer poles it has, the cheaper is the trace
  /// test. By default a random linear form.
  formula probe = {};
  /// An involution of the solutions, so that one of each pair is enough to track.
  std::function<point(const point& x, const point& q)> partner = {};
  /// No q has more isolated solutions, by a theorem.
  std::optional<std::uint64_t> bound = {};
  bool bound_is_attained = false;  ///< For generic q.
  /// The same family without its last unknowns, if for generic q `eliminated` gives them from the
  /// others. The generic solutions are sought there, where each step costs less.
  std::shared_ptr<const family> smaller = {};
  formula eliminated = {};
};

/// The highest Taylor coefficient of a path that the predictor uses.
inline constexpr int taylor_order = 4;

/// A family with its programs, whose first inputs are x and q.
struct compiled_family : family {
  explicit compiled_family(family definition);

  /// The stages of `tracking` and `checking`: F, its Jacobian by rows, and then the known parts of
  /// the Taylor coefficients in one, and the observed functions in the other.
  enum : std::size_t { residual_stage, jacobian_stage, last_stages };

  /// Its further inputs are the coefficients q₁, q₂ and then x₁ … x₄.
  program tracking;
  program checking;
  program curvature;    ///< The Hessian.
  program joint;        ///< F, and its Jacobian in the multipliers and q.
  bool is_real = true;  ///< Whether every constant is.
};

}  // namespace dnadice::homotopy
