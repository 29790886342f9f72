// The oracle of the hull: for given costs, the counts of a best alignment.
#pragma once

#include <span>
#include <vector>

#include "dnadice/align/parametric.hpp"
#include "dnadice/align/parametric/landmarks.hpp"
#include "dnadice/geometry/hull.hpp"

namespace dnadice::align {

/// Answers the hull's questions about one pair, many to a sweep. Threads may share it.
class summary_oracle {
 public:
  summary_oracle(letter_pair pair, const parametric_options& options);

  std::vector<geometry::point> operator()(std::span<const geometry::question> questions) const;

  /// Options under which the hull keeps the lanes full and the bands narrow.
  geometry::hull_options options() const;

 private:
  count_set counts_;
  std::size_t workers_;
  std::vector<coded_pair> strands_;
  std::shared_ptr<landmarks> landmarks_;  ///< For global alignments on one strand.
};

}  // namespace dnadice::align
