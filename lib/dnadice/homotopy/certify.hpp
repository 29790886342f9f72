#pragma once

#include <optional>
#include <span>
#include <vector>

#include "dnadice/homotopy/system.hpp"
#include "dnadice/homotopy/track.hpp"

namespace dnadice::homotopy {

/// A disc that holds a value, with proof.
struct enclosure {
  scalar centre;
  double radius = 0;

  bool is_not_zero() const { return std::abs(centre) > 2 * radius; }
  bool is_not_real() const { return std::abs(centre.imag()) > radius; }
  /// These two are for a value that is known to be real.
  bool is_positive() const { return centre.real() > radius; }
  bool is_negative() const { return centre.real() < -radius; }
};

/// Krawczyk's test has shown that exactly one solution lies in a polydisc within `box`, and that
/// the Jacobian is invertible there.
struct certificate {
  std::vector<enclosure> box;
  std::vector<enclosure> observed;  ///< The family's observed functions at the solution.
  /// The polydisc is its own mirror image, so its only solution is real. For real equations,
  /// false is proved too: some disc then misses the real line.
  bool is_real = false;
};

point centres(std::span<const enclosure> discs);
/// False proves that the two lists of values differ.
bool overlap(std::span<const enclosure> a, std::span<const enclosure> b);

/// Refines each guess to a solution at `q` and proves it, in double-double balls, or in Arb where
/// those are not enough. No radius exceeds 1e-12·(1 + |centre|).
std::vector<std::optional<certificate>> certify(const compiled_family& system, const point& q,
                                                std::span<const point> guesses);

/// The same for one guess, in Arb alone. If given, `rest` is added to the guess.
std::optional<certificate> certify_in_arb(const compiled_family& system, const point& q,
                                          const point& guess, const point& rest = {});

/// How many eigenvalues of the family's Hessian are positive at a real solution, with proof that
/// the others are negative.
std::optional<std::size_t> positive_eigenvalues(const compiled_family& system, const point& q,
                                                const certificate& solution);

/// Whether a certificate is as tight and as decided as `certify` promises.
bool is_decisive(const certificate& found, bool equations_are_real);
bool is_real(const compiled_family& system, const point& q);

}  // namespace dnadice::homotopy
