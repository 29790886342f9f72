// The monomials of one degree that agree on the model, up to a constant, form a fibre. Two that
// share a variable differ by a multiple of a lower invariant, so a fibre needs one new binomial for
// each of its connected parts but the first (Takemura and Aoki 2004).

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "dnadice/counts/invariants.hpp"
#include "dnadice/counts/toric/toric_model.hpp"

namespace dnadice::counts {
namespace {

/// One monomial from each connected part of a fibre.
std::vector<monomial> separate_parts(const std::vector<monomial>& fibre) {
  std::map<unsigned, unsigned> parents;
  const auto root = [&](unsigned variable) {
    while (parents.try_emplace(variable, variable).first->second != variable)
      variable = parents[variable];
    return variable;
  };
  for (const monomial& each : fibre) {
    for (const unsigned variable : each) {
      const unsigned first = root(each[0]);
      parents[root(variable)] = first;
    }
  }
  std::set<unsigned> seen;
  std::vector<monomial> parts;
  for (const monomial& each : fibre) {
    if (seen.insert(root(each[0])).second) parts.push_back(each);
  }
  return parts;
}

class binomial_finder {
 public:
  explicit binomial_finder(const toric_model& model)
      : model_(model), columns_(transpose(model.matrix)), names_(variables_for(model.outcomes)) {
    // A linear hash of each column, so that a monomial's hash is a sum.
    std::mt19937_64 random;
    hashes_.resize(columns_.size());
    for (const rational_vector& row : model.matrix) {
      const std::uint64_t multiplier = random();
      const rational_vector whole = primitive(row);
      if (!std::ranges::all_of(whole, fits_hash)) continue;
      for (std::size_t i = 0; i < whole.size(); ++i)
        hashes_[i] += multiplier * static_cast<std::int64_t>(whole[i].to_double());
    }
  }

  void add_degree(std::size_t degree, std::vector<std::string>& invariants) const {
    const std::vector<monomial> all = monomials(columns_.size(), degree);
    std::vector<std::pair<std::uint64_t, std::size_t>> hashed(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      hashed[i].second = i;
      for (const unsigned variable : all[i]) hashed[i].first += hashes_[variable];
    }
    std::ranges::sort(hashed);
    std::set<std::pair<monomial, monomial>> binomials;
    for (std::size_t next = 0; next < hashed.size();) {
      std::vector<monomial> alike;
      for (const auto hash = hashed[next].first; next < hashed.size() && hashed[next].first == hash;
           ++next)
        alike.push_back(all[hashed[next].second]);
      if (alike.size() > 1) add_binomials(alike, binomials);
    }
    for (const auto& [first, second] : binomials)
      invariants.push_back(binomial_text(first, second));
  }

 private:
  static bool fits_hash(const rational& whole) { return whole.bits() <= 53; }

  void add_binomials(const std::vector<monomial>& alike,
                     std::set<std::pair<monomial, monomial>>& binomials) const {
    std::map<rational_vector, std::vector<monomial>> fibres;
    for (const monomial& each : alike) {
      rational_vector exponents = columns_[each[0]];
      for (std::size_t k = 1; k < each.size(); ++k) {
        for (std::size_t j = 0; j < exponents.size(); ++j) exponents[j] += columns_[each[k]][j];
      }
      fibres[std::move(exponents)].push_back(each);
    }
    for (const auto& [exponents, fibre] : fibres) {
      const std::vector<monomial> parts = separate_parts(fibre);
      for (std::size_t k = 1; k < parts.size(); ++k) binomials.emplace(parts[0], parts[k]);
    }
  }

  std::string binomial_text(const monomial& first, const monomial& second) const {
    const rational ratio = value_at(second, model_.weights) / value_at(first, model_.weights);
    const std::size_t size = names_.size();
    const std::vector<term> terms{as_term(ratio, first, size), as_term(-1, second, size)};
    return polynomial::from_terms(size, terms).primitive().to_string(names_);
  }

  const toric_model& model_;
  rational_matrix columns_;
  std::vector<std::string> names_;
  std::vector<std::uint64_t> hashes_;
};

}  // namespace

void add_toric_invariants(description& result, const toric_model& model, std::size_t degree) {
  const binomial_finder finder(model);
  const double most_monomials = 3e7 / (model.matrix.size() + 10);
  const std::size_t reached = reachable_degree(result, degree, most_monomials);
  for (std::size_t next = 1; next <= reached; ++next) finder.add_degree(next, result.invariants);
}

}  // namespace dnadice::counts
