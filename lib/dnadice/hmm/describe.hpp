#pragma once

#include <string>
#include <vector>

#include "dnadice/hmm/model.hpp"

namespace dnadice::hmm {

/// What a state emits in the long run. All but `letters` are for DNA alone.
struct state_composition {
  double gc = 0;
  double cpg_ratio = 0;              ///< CpG observed over expected.
  std::vector<double> letters = {};  ///< The share of each symbol. Empty for a silent state.

  double gc_skew() const { return skew(letters[2], letters[1]); }
  double at_skew() const { return skew(letters[0], letters[3]); }

 private:
  static double skew(double a, double b) { return a + b > 0 ? (a - b) / (a + b) : 0; }
};
/// Of a state of the automaton.
state_composition composition_of(const model& hmm, std::size_t state);

/// The long-run visits to each state of the automaton, silent ones too, for each letter.
std::vector<double> visits_per_letter(const model& hmm);
/// The long-run share of the letters in each state of the automaton, from the model's start. A path
/// that ends begins again.
std::vector<double> stationary_shares(const model& hmm);

struct telling_word {
  std::string word;
  double enrichment;  ///< Its share in the state, over that in the others.
};

struct state_description {
  std::string name;
  std::string label;
  double share;        ///< Of the letters, with its twin's.
  double mean_length;  ///< Of a stay; ∞ if it is never left.
  state_composition composition;
  /// The words that add most to its relative entropy against the other states. They have as many
  /// letters as the model's contexts and one more, up to four. Of DNA at order 0 there are none.
  std::vector<telling_word> words = {};
};

struct label_description {
  std::string name;
  double share;
  double mean_length;  ///< Of a run.
};

struct description {
  std::vector<state_description> states;  ///< Those of the definition.
  std::vector<label_description> labels;
};

/// Switches that were set for a scale imply no mean lengths, and no shares if they favour no state.
/// Those are NaN.
description describe(const model& hmm);

}  // namespace dnadice::hmm
