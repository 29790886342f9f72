#pragma once

#include "dnadice/counts/model.hpp"
#include "dnadice/hmm/model.hpp"
#include "dnadice/support/model_file.hpp"

namespace dnadice::dice {

/// A mixture of dice: the hidden Markov model that forgets its state every so many letters.
struct mixture {
  static constexpr std::uint64_t whole_record = UINT64_MAX;

  /// A state for each die, whose `start` is its weight. It moves only to itself.
  hmm::model dice;
  /// A die is picked for this many letters at a time.
  std::uint64_t window = 1;

  std::size_t size() const { return dice.size(); }
  double weight(std::size_t die) const { return dice.start(die); }
  bool by_letter() const { return window == 1; }

  /// If a die is picked for each letter, the same model as an HMM whose every row is the weights.
  hmm::model as_hmm() const;
};

/// Reads a model file of kind "dice".
mixture read_mixture(const model_value& file);
/// The text of a model file, which reads back bit for bit.
std::string to_toml(const mixture& model);

/// Known dice of order 0, picked for each letter, are a linear model of counts. Others are refused.
counts::model count_model(const model_value& file);

counts::description describe(const mixture& model, const counts::describe_options& settings);

}  // namespace dnadice::dice
