#pragma once

#include "dnadice/counts/model.hpp"
#include "dnadice/counts/polynomial_model.hpp"

namespace dnadice::counts {

/// Outcome j has a probability in proportion to weights[j] · Π θᵢ ^ matrix[i][j].
struct toric_model {
  std::vector<std::string> parameters;
  std::vector<std::string> outcomes;
  rational_matrix matrix;
  rational_vector weights;
};

toric_model read_toric_model(const model_value& file);

/// The first rows that are independent of each other and of a constant. The other parameters
/// would change nothing, and are held at 1.
std::vector<std::size_t> free_parameters(const rational_matrix& matrix);

/// With zero counts the maximum may be a limit, at which some θ are 0 or infinite.
fit fit_toric(const toric_model& model, observations data, const fit_options& options);

/// Adds a least set of binomials that generates the invariants up to a degree, or up to the
/// highest degree that has at most a few million monomials.
void add_toric_invariants(description& result, const toric_model& model, std::size_t degree);

model as_model(const toric_model& toric);

}  // namespace dnadice::counts
