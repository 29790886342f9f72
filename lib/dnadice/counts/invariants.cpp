#include "dnadice/counts/invariants.hpp"

#include <algorithm>
#include <random>

#include "dnadice/counts/polynomial_model.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts {
namespace {

/// The monomials that are left when those that lead a multiple of the `known` are taken out.
std::vector<monomial> standard_monomials(std::span<const polynomial> known, std::size_t variables,
                                         std::size_t degree) {
  const std::vector<monomial> all = monomials(variables, degree);
  rational_matrix multiples;
  for (const polynomial& invariant : known) {
    for (const monomial& factor : monomials(variables, degree - invariant.degree())) {
      multiples.emplace_back(all.size());
      for (const term& each : invariant.terms()) {
        monomial product = factor;
        for (unsigned j = 0; j < variables; ++j)
          product.insert(product.end(), each.exponents[j], j);
        std::ranges::sort(product);
        multiples.back()[std::ranges::lower_bound(all, product) - all.begin()] = each.coefficient;
      }
    }
  }
  const std::vector<std::size_t> leading = row_reduce(multiples).pivots;
  std::vector<monomial> rest;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!std::ranges::binary_search(leading, i)) rest.push_back(all[i]);
  }
  return rest;
}

}  // namespace

std::vector<monomial> monomials(std::size_t variables, std::size_t degree) {
  std::vector<monomial> all;
  for (monomial next(degree);;) {
    all.push_back(next);
    const auto last = std::ranges::find(next, variables - 1);
    if (last == next.begin()) return all;
    std::fill(last - 1, next.end(), last[-1] + 1);
  }
}

rational value_at(const monomial& product, std::span<const rational> point) {
  rational value = 1;
  for (const unsigned variable : product) value *= point[variable];
  return value;
}

term as_term(const rational& coefficient, const monomial& product, std::size_t variables) {
  term result{coefficient, std::vector<unsigned>(variables)};
  for (const unsigned variable : product) ++result.exponents[variable];
  return result;
}

std::size_t reachable_degree(description& result, std::size_t wanted, double most) {
  const double variables = result.outcomes.size();
  std::size_t degree = 0;
  for (double count = variables; degree < wanted && count <= most;) {
    ++degree;
    count *= (variables + degree) / (degree + 1);
  }
  result.details.push_back({"invariants_up_to_degree", static_cast<std::int64_t>(degree)});
  if (degree < wanted)
    result.notes.push_back(fmt::format("Degree {} has too many monomials to search.", degree + 1));
  return degree;
}

std::vector<polynomial> add_sampled_invariants(
    description& result, std::size_t degree, std::size_t numbers,
    const std::function<rational_vector(const rational_vector&)>& point_for) {
  constexpr std::size_t spare_points = 8;
  const std::size_t variables = result.outcomes.size();
  const std::size_t reached = reachable_degree(result, degree, 250);
  std::mt19937 random;
  std::vector<polynomial> known;
  for (std::size_t next = 1; next <= reached; ++next) {
    const std::vector<monomial> basis = standard_monomials(known, variables, next);
    rational_matrix values(basis.size() + spare_points);
    for (rational_vector& row : values) {
      rational_vector input(numbers);
      for (rational& number : input) number = 1 + random() % 10'000;
      const rational_vector point = primitive(point_for(input));
      for (const monomial& each : basis) row.push_back(value_at(each, point));
    }
    for (const rational_vector& relation : kernel(values, basis.size())) {
      std::vector<term> terms;
      terms.reserve(basis.size());
      for (std::size_t i = 0; i < basis.size(); ++i)
        terms.push_back(as_term(relation[i], basis[i], variables));
      known.push_back(polynomial::from_terms(variables, terms).primitive());
      result.invariants.push_back(known.back().to_string(variables_for(result.outcomes)));
    }
  }
  return known;
}

}  // namespace dnadice::counts
