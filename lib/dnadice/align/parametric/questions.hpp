// What users ask of the alignment polytope.
#pragma once

#include <string>

#include "dnadice/align/parametric.hpp"
#include "dnadice/align/ties.hpp"

namespace dnadice::align {

/// The columns that are in every best alignment, ties included, for all costs in the range.
/// A letter against a space is one column wherever the space lies. There are none if both
/// strands are best somewhere.
class stable_columns {
 public:
  stable_columns(letter_pair pair, const alignment_polytope& polytope,
                 const parametric_options& options);

  bool contains(const column& at) const;
  /// Whether they are columns of the query's reverse complement.
  bool reverse() const { return reverse_; }

  /// A maximal run of them. The position of a sequence that has only spaces in it is left 0.
  struct stretch {
    column first;
    std::size_t length;
  };
  const std::vector<stretch>& stretches() const { return stretches_; }

 private:
  ties common_;
  bool reverse_ = false;
  std::vector<stretch> stretches_;
};

/// How a given alignment fares.
struct optimality {
  enum rank { only_best, tied_best, never_best };

  rank best;
  /// The least that it costs more than the best, over costs that sum to 1.
  double excess;
  /// Its counts, and where it is best or comes nearest. The share is 0 unless it is `only_best`.
  vertex nearest;
};

struct given_alignment {
  letter_pair letters;
  alignment path;
};

/// Judges the alignments together, by their summed counts, without the end gaps that the mode
/// leaves free. They are on the forward strand. The range's costs must be positive.
optimality optimality_of(std::span<const given_alignment> given, const parametric_options& options);

/// Between these values of one score, with the others fixed, an alignment stays a best one.
struct score_interval {
  std::string name;
  double value;
  double lowest;
  double highest;
};

struct sensitivity {
  geometry::point counts;
  bool reverse;
  std::vector<score_interval> intervals;
};

/// For the alignment that `best_alignment` gives. The intervals also end where the range does.
/// The scores must be ones that the counts can tell apart, and lie in the range's closure.
sensitivity sensitivity_of(letter_pair pair, const scores& weights,
                           const parametric_options& options);

}  // namespace dnadice::align
