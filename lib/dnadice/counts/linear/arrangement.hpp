#pragma once

#include "dnadice/counts/exact/polynomial.hpp"
#include "dnadice/counts/model.hpp"

namespace dnadice::counts {

// The hyperplanes on which some affine forms vanish (see exact/polyhedron.hpp) cut space into
// chambers, which the output calls regions. For positive weights u, Σ u ln |form| has one critical
// point in each bounded chamber, and no other, real or complex (Varchenko 1995). The forms'
// coefficients must have full rank.

/// The first unknowns whose coefficients reach the rank of all.
std::vector<std::size_t> independent_unknowns(rational_matrix forms);
/// The forms in the unknowns `kept` alone, the others being 0.
rational_matrix restricted(const rational_matrix& forms, std::span<const std::size_t> kept);

/// Nothing if counting them would take more than a few seconds.
std::optional<std::uint64_t> count_bounded_chambers(const rational_matrix& forms);

/// Finds and certifies the critical point of each bounded chamber. A point's `theta` is its
/// coordinates and its `p` the values of the forms; it is positive, and a maximum, if they all are.
/// Beyond 10,000 chambers the points go to `options.stream`, without `p`. If given, `revise` may
/// change each point, which then has its `p`, before it is counted; many threads call it.
critical_set solve_chambers(const rational_matrix& forms, std::span<const rational> weights,
                            const fit_options& options,
                            const std::function<void(critical_point&)>& revise = {});

struct chamber_centre {
  std::vector<double> point;
  bool is_certified;
};

/// The critical point of the bounded chamber that holds the point `inside`.
chamber_centre chamber_maximum(const rational_matrix& forms, std::span<const rational> weights,
                               std::span<const double> inside);

/// The reduced lexicographic Gröbner basis of the critical points, for one or two unknowns.
/// The last polynomial is in the last unknown alone.
std::vector<polynomial> elimination_polynomials(const rational_matrix& forms,
                                                std::span<const rational> weights);

}  // namespace dnadice::counts
