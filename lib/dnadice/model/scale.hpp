#pragma once

// Segments at a scale. Maximum likelihood spends its states on neighbouring letters, and switches
// every few bases. A frozen cost for each switch leaves them to describe longer stretches, and is
// searched for until the best path has segments of the mean length asked for.

#include <cstdint>
#include <optional>

#include "dnadice/em/search.hpp"
#include "dnadice/hmm/model.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice {

/// It refers to the genome.
class scale_setter {
 public:
  /// Without a `scale`, only a model whose segments would be too short is changed.
  scale_setter(const genome& source, std::optional<std::uint64_t> scale,
               const em::search_options& settings);

  /// The model to train in place of `plain`: fitted to a sample, and with its switches frozen.
  hmm::model start_from(const hmm::model& plain) const;

  /// The same, even where `plain` seemed to need no scale.
  hmm::model fit_sample(const hmm::model& plain) const;

  /// Whether a model with free switches has come to segments that are too short after all.
  bool is_too_fine(const hmm::model& fitted) const;

  /// Corrects the switches of a trained model for the whole genome, and returns the mean length of
  /// its segments, unless it is left alone.
  std::optional<double> settle(hmm::model& fitted) const;

 private:
  bool needs_scale(const hmm::model& plain) const;
  /// Cheaper switches would let chance make segments, and training fit states to runs of a few
  /// letters. Only a length that was asked for may need them, and gets them after training.
  double chance_cost() const;
  /// The switches for each letter that give segments of this mean length.
  double switch_rate(std::uint64_t length) const;

  const genome& source_;
  bool by_default_;
  std::uint64_t scale_;
  em::training_options settings_;  ///< Of the fits to samples.
  std::optional<genome> sample_;   ///< Nothing if the genome is small enough to serve.
};

}  // namespace dnadice
