#pragma once

// Models of ML degree one: the maximum is a rational function of the counts, and is given exactly.

#include "dnadice/counts/model.hpp"
#include "dnadice/counts/polynomial_model.hpp"

namespace dnadice::counts {

/// "independence", with the shape of the table, or such as "independence:4x4x4".
model independence_model(std::string_view name);
/// "markov:ORDER", or "markov:ORDER:LENGTH" for independent words of that length.
model markov_model(std::string_view name);
/// Flip a coin, and if it shows heads, flip it again.
model coin_tree_model(std::string_view name);
/// A file of kind "horn".
model horn_model(const model_value& file);

/// Records the maximum as the one critical point, unless it lies on the boundary.
void add_only_critical_point(fit& result);

}  // namespace dnadice::counts
