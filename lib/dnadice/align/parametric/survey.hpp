// What `parametric` does with a file of pairs.
#pragma once

#include <functional>
#include <optional>

#include "dnadice/align/pairs.hpp"
#include "dnadice/align/parametric/questions.hpp"

namespace dnadice::align {

struct survey_request {
  parametric_options options;
  bool alignments = false;
  bool stable = false;
};

struct pair_survey {
  std::vector<vertex> vertices;
  std::vector<alignment> alignments = {};  ///< One for each vertex, if asked for.
  std::optional<stable_columns> stable = std::nullopt;
};

pair_survey survey(letter_pair pair, const survey_request& wanted);

/// Throws an `error` with the forecast if a pair has too many vertices or would take longer.
void refuse_large_jobs(const pair_list& pairs, const parametric_options& options,
                       double most_hours);

/// Calls `solve(pair, options)` for pairs side by side. Each call returns what is to be done with
/// its result, and those are done in the order of the pairs.
using pair_task =
    std::function<std::function<void()>(const sequence_pair&, const parametric_options&)>;
void for_each_pair(const pair_list& pairs, const parametric_options& options,
                   const pair_task& solve);

/// The common refinement of all the pairs' fans.
std::vector<vertex> joint_polytope(const pair_list& pairs, const parametric_options& options);

/// Judges all the given alignments together.
verdict joint_verdict(const pair_list& pairs, const parametric_options& options);

}  // namespace dnadice::align
