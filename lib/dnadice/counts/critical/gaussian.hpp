#pragma once

#include "dnadice/counts/model.hpp"

namespace dnadice::counts::critical {

/// Gaussians whose concentration or covariance matrix is Σ θ·basis.
struct gaussian_model {
  bool is_concentration = false;
  std::vector<std::string> variables = {};  ///< If named, the data are matched to them by name.
  std::vector<std::string> parameters = {};
  std::vector<rational_matrix> basis = {};  ///< Symmetric, and independent.
  bool is_nonnegative = false;              ///< Whether θ ≥ 0.
  bool has_zero_mean = false;
  /// Where the data have a variable of this name, the others are measured from it.
  std::string root = {};

  std::size_t size() const { return basis.front().size(); }
};

inline constexpr std::size_t most_gaussian_variables = 16;

struct moments {
  rational_matrix covariance;
  std::size_t samples = 0;  ///< 0 if not known.
};

/// From a symmetric matrix, or from samples in rows; in columns if the rows name the variables.
moments moments_of(table data, const gaussian_model& model, std::optional<std::size_t> samples);

/// Brownian motion on a rooted tree: a parameter for the variance that each branch adds, the one
/// above the root included, in the order in which the branches end in the text.
gaussian_model brownian_model(std::string_view newick, const std::string& source);

model gaussian_family(const gaussian_model& definition);

}  // namespace dnadice::counts::critical
