#pragma once

#include "dnadice/counts/critical/grade.hpp"

namespace dnadice::counts::critical {

/// The function smooth + Σ weight·log p, to be maximised where the equations vanish and no p and
/// no constraint is negative. It is linear in the data.
struct objective {
  expressions p = {}, weights = {};
  expression smooth = {};
  expressions constraints = {}, equations = {}, checks = {};
};

/// A model that supplies only its objective. The critical equations, the faces of the domain and
/// a local search all follow from that.
struct landscape {
  std::size_t variables = 0, data_size = 0;
  std::string about = "the critical points";  ///< What its proofs are called.
  layout shape = {};                          ///< Its `theta` is the variables, or nothing.
  std::function<objective(circuit&, const expressions& variables, const expressions& data)> build =
      {};
  /// Variables that p does not need, given the others; and those that the constraints do not need
  /// either. They are held at arbitrary values.
  std::vector<std::size_t> redundant = {}, redundant_in_domain = {};
  std::vector<std::vector<double>> starts = {};  ///< Points that may be in the domain.
  std::optional<std::uint64_t> bound = {};
  bool bound_is_attained = false;
  bool is_concave = false;
  /// The landscape of the other variables when those of these bits are 0, unless its domain is
  /// empty. Only where the constraints are the variables, and without them the maximum is surely at
  /// a critical point.
  std::function<std::optional<landscape>(std::uint64_t zeros)> face = {};
  /// A landscape with the same data that holds every point of this one, if one is known.
  std::function<std::optional<landscape>()> enclosure = {};
  /// Whether the maximum may lie where the variables fold onto the model, as s = 0 does for s².
  /// Such points are critical for all data, so monodromy does not reach them.
  bool may_fold = false;
  bool probes_first_variable = false;  ///< See `homotopy::family::probe`.
};

/// A landscape's data, and the weights that they give to each p.
struct sample {
  std::vector<double> data, weights;
};

/// Which critical points a system has: those of the model, those of every face of the domain as
/// well, or those where the variables fold too.
enum class reach { inside, faces, folds };

/// The critical equations of the Lagrangian. A p of weight 0, and beyond `inside` each constraint,
/// is a wall: it has a multiplier λ and the equation wall·λ = weight, whose solutions at weight 0
/// are the critical points of every face at once. The parameters are the data, the levels of the
/// equations, which move so that the family is irreducible, and the weights of the constraints.
/// For `folds` there follow c and ε of a tilt c·x − ε·|x|²/2. All but the data end at 0.
homotopy::family lagrange_equations(const landscape& land, std::span<const double> weights,
                                    reach wanted);

/// Finds the global maximum, and grades it in `result`, which with `options.all` gets the critical
/// points too.
candidate maximise(const landscape& land, const sample& given, const fit_options& options,
                   fit& result);

void find_ml_degree(description& into, const landscape& land, const describe_options& options);

/// Newton's method inside the domain, under a barrier that fades. For landscapes without equations.
class local_search {
 public:
  explicit local_search(const landscape& land);

  /// Nothing if `start` is not strictly inside.
  std::optional<candidate> climb(std::vector<double> start, const sample& given) const;
  /// Moves a point that was found to only a few digits onto the constraints that it touches.
  /// Returns it unchanged if that leaves the domain or loses height.
  candidate settle(const candidate& rough, const sample& given) const;
  /// Points strictly inside: the landscape's own, and random ones.
  std::vector<std::vector<double>> starts(const sample& given, std::uint64_t seed) const;
  candidate candidate_of(const std::vector<double>& at, const sample& given) const;
  /// Minus the Hessian, by rows.
  std::vector<double> information(std::span<const double> at, const sample& given) const;

 private:
  std::optional<double> height(std::span<const double> at, const sample& given,
                               double barrier) const;

  const landscape& land_;
  homotopy::program values_, slopes_, walls_;
};

/// Gives `result.theta`, which is `unit` times `at`, the standard errors of the log-likelihood that
/// is `weight` times the objective. They are left out, with a note, unless it falls by about as
/// much as they imply over 1.96 of them.
void add_standard_errors(fit& result, const local_search& search, std::span<const double> at,
                         const sample& given, double weight, double unit);

}  // namespace dnadice::counts::critical
