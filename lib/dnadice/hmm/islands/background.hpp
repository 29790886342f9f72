#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "dnadice/hmm/model.hpp"
#include "dnadice/sequence/cpg.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice::hmm {

/// Sequence with this CpG observed/expected or more has not lost its CpGs, or is an island.
inline constexpr double undepleted_ratio = 0.75;

/// What is typical of some sequence: medians over windows, which islands hardly move.
struct background {
  double gc;
  double cpg_ratio;

  /// As in bacteria and most invertebrates. A cluster of islands has such a ratio at a high GC.
  bool is_undepleted() const;
  /// As in fish. In mammals and birds, the ratio stays below the GC share.
  bool is_weakly_depleted() const;
};

/// Leaves ambiguous letters out of the length too, where they would pass for A and T.
cpg_counts count_known(const genome& source, const contig& letters);

/// Of consecutive contigs. Nothing if they are too short to be much more than an island.
std::optional<background> background_of(const genome& source, std::span<const contig> contigs);

/// A model whose islands are where this background has its CpGs back. It has the labels of `like`,
/// in their order, and its settings, but for its threshold and its seeds: these islands are poor
/// in CpG.
model model_against(const background& own, const model& like, std::size_t island_label);

}  // namespace dnadice::hmm
