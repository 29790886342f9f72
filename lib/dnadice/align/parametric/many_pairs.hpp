// Parametric alignment of a file of pairs.
#pragma once

#include <functional>
#include <vector>

#include "dnadice/align/pairs.hpp"
#include "dnadice/align/parametric/questions.hpp"

namespace dnadice::align {

/// Throws an `error` with the forecast if a pair has too many vertices or would take longer.
void refuse_large_jobs(const pair_list& pairs, const parametric_options& options,
                       double most_hours);

/// Calls `solve(pair, options)` for pairs side by side. Each call returns what is to be done with
/// its result, and those are done in the order of the pairs.
using pair_task =
    std::function<std::function<void()>(const sequence_pair&, const parametric_options&)>;
void for_each_pair(const pair_list& pairs, const parametric_options& options,
                   const pair_task& solve);

/// The Minkowski sum of all the pairs' polytopes.
alignment_polytope joint_polytope(const pair_list& pairs, const parametric_options& options);

/// Judges all the given alignments together.
optimality joint_optimality(const pair_list& pairs, const parametric_options& options);

}  // namespace dnadice::align
