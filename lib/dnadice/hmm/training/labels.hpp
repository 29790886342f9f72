#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "dnadice/hmm/constraints.hpp"
#include "dnadice/hmm/model.hpp"
#include "dnadice/sequence/genome.hpp"
#include "dnadice/sequence/intervals/region.hpp"

namespace dnadice::hmm {

/// What is known of the labels of a genome's bases.
struct labelling {
  struct source {
    std::string name;  ///< For messages.
    std::vector<region> intervals;
  };
  std::vector<source> sources;
  /// A base takes a label that this many sources give it. With fewer, its label is unknown.
  std::size_t votes = 1;
  /// What a path pays, in natural logarithms, for each base at which it has another label, and
  /// again for each vote beyond `votes`. A small cost suits labels that are often wrong.
  double cost = std::numeric_limits<double>::infinity();
  /// The label of the bases that no source mentions. Without one, they are unknown.
  std::optional<std::string> unlabelled;
  /// If given, nothing is known outside these.
  std::optional<std::vector<region>> within;

  /// The distinct labels, sorted.
  std::vector<std::string> names() const;
};

/// The labels as constraints. Where two overlap, either is allowed. Lines meet the records as
/// `match_intervals` has it, and a label that the model lacks is an error.
std::vector<constrained_span> to_constraints(const labelling& known, const model& hmm,
                                             const genome& source);

}  // namespace dnadice::hmm
