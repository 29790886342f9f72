#pragma once

// The models whose critical points are found by homotopy.

#include "dnadice/counts/model.hpp"
#include "dnadice/counts/polynomial_model.hpp"

namespace dnadice::counts::critical {

/// Parametrised or implicit.
model polynomial_family(const polynomial_model& definition);

model rank_family(std::string_view name);  ///< "rank:4x4:2"
model cegm_family(std::string_view name);  ///< "cegm:3:7"

model gaussian_file(const model_value& file);
model generic_gaussian(std::string_view name);  ///< "concentration:4:5", "covariance:4:5"
/// "brownian:(A,B,C);", or "brownian:" and the path of a Newick file.
model brownian_family(std::string_view name);

model jukes_cantor(std::string_view name);
model two_coins(std::string_view name);

}  // namespace dnadice::counts::critical
