#pragma once

#include <functional>

#include "dnadice/counts/exact/polynomial.hpp"
#include "dnadice/counts/fit.hpp"

namespace dnadice::counts {

/// The variables of a monomial, in order and with repeats: p0²p3 is {0, 0, 3}.
using monomial = std::vector<unsigned>;

/// All those of one degree, in lexicographic order.
std::vector<monomial> monomials(std::size_t variables, std::size_t degree);
rational value_at(const monomial& product, std::span<const rational> point);
term as_term(const rational& coefficient, const monomial& product, std::size_t variables);

/// The highest degree, up to `wanted`, with at most `most` monomials in the outcomes of `result`,
/// where it is recorded.
std::size_t reachable_degree(description& result, std::size_t wanted, double most);

/// Adds and returns a least set of homogeneous polynomials that generates the invariants up to a
/// degree, or up to the highest degree that has a few hundred monomials. They are found as the
/// exact relations among the monomials at points of the model, which `point_for` makes from random
/// whole numbers.
std::vector<polynomial> add_sampled_invariants(
    description& result, std::size_t degree, std::size_t numbers,
    const std::function<rational_vector(const rational_vector&)>& point_for);

}  // namespace dnadice::counts
