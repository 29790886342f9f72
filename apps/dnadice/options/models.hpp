#pragma once

#include "cli/command.hpp"
#include "dnadice/dice/decode.hpp"
#include "dnadice/hmm/model_io.hpp"

namespace dnadice::cli {

inline constexpr option model_option{"model,m", "MODEL",
                                     "a model file, or a built-in name such as durbin"};
inline const option adapt_option{"adapt", "",
                                 "first shift every state to suit this genome's GC share"};

/// What --model names: a hidden Markov model, or dice.
struct sequence_model {
  explicit sequence_model(const model_value& file);
  explicit sequence_model(const std::string& path_or_name)
      : sequence_model(model_value::open(path_or_name)) {}

  /// Of dice that are picked for each letter, the same model. Of others, only states and labels.
  hmm::model chain;
  std::optional<counts::mixture> dice;

  /// Whether a die is picked for a window or record, which `chain` cannot say.
  bool by_window() const { return dice && !dice->by_letter(); }
  std::vector<double> log_likelihoods(const genome& source) const;
  std::vector<double> viterbi_scores(const genome& source) const;
};

/// The index of the label that --label names.
std::size_t chosen_label(const arguments& given, const hmm::model& model);

}  // namespace dnadice::cli
