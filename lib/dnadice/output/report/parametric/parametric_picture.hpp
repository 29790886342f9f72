#pragma once

#include <memory>
#include <optional>

#include "dnadice/align/parametric.hpp"
#include "dnadice/hmm/decoding/parametric_decoding.hpp"
#include "dnadice/output/report/page/page.hpp"

namespace dnadice::output::report {

struct solved_pair {
  std::optional<align::sequence_pair> pair;  ///< Absent for all pairs together.
  std::shared_ptr<const align::alignment_polytope> polytope;
};

inline constexpr std::size_t most_pairs_drawn = 20;

/// The plot is of the first pair, and the page of as many as it has room for. Only the page needs
/// alignments, so it is drawn only on request.
picture draw_polytopes(std::span<const solved_pair> pairs, std::size_t pairs_in_all,
                       const align::parametric_options& options, bool with_page);

/// Only the page decodes `source` again, for the runs of each segmentation.
picture draw_segmentations(const hmm::parametric_decoding& found, const genome& source,
                           bool with_page);

}  // namespace dnadice::output::report
