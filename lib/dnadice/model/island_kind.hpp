#pragma once

#include "dnadice/model/hmm_kind.hpp"

namespace dnadice {

/// An HMM whose settings say how islands are searched for. Its default decoding and its posteriors
/// are those of `hmm::island_caller`.
class island_kind : public hmm_kind {
 public:
  using hmm_kind::hmm_kind;

  /// Whether it has a `reach`, the label "island" and one other.
  static bool fits(const hmm::model& chain);

  decoder make_decoder(const decode_options& settings) const override;
  void binned_posteriors(const genome& source, std::span<const std::size_t> labels,
                         std::uint64_t bin, const hmm::segment_sink& sink) const override;
};

}  // namespace dnadice
