#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "dnadice/sequence/alphabet.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {

struct emission_definition {
  std::size_t order = 0;
  /// A row of the symbols for each context. Rows of a lower order serve every longer context that
  /// ends alike, and no rows at all mean equal probabilities.
  std::vector<double> rows = {};
  /// Pseudocounts for each row, shared out as the next lower order's estimate.
  double smooth = 0;
};

/// The length of a visit: `least` letters and a negative binomial number more.
struct shaped_length {
  std::size_t least = 1;
  double mean = 1;
  std::size_t shape = 1;
};

// What a state may emit in place of letters from a table of its own.
struct silence {};
struct shared_emission {
  std::string name;
};
struct fixed_word {
  std::string pattern;  ///< Symbols, or for DNA any IUPAC letters.
};
struct motif {
  std::vector<double> rows;  ///< A row of the symbols for each position.
};

struct state_definition {
  std::string name;
  std::string label = name;
  double start = 0;
  std::vector<std::pair<std::string, double>> next = {};
  std::optional<double> end = {};
  std::variant<emission_definition, shared_emission, fixed_word, motif, silence> emit = {};
  /// Nothing, the probabilities of visits of 1, 2, 3, … letters, or a shape.
  std::variant<std::monostate, std::vector<double>, shaped_length> length = {};
  std::vector<std::string> forbid = {};  ///< Words that it may not complete.
  bool mirror = false;                   ///< Whether it has a twin, NAME-, on the other strand.
};

/// A model as its file says it, key for key. `model` checks it and expands it.
struct definition {
  dnadice::alphabet alphabet = {};
  std::vector<state_definition> states = {};
  std::vector<std::pair<std::string, emission_definition>> emissions = {};  ///< Shared by name.
  /// References to the parameters that training leaves alone, and to those that it keeps equal.
  std::vector<std::string> freeze = {};
  std::vector<std::vector<std::string>> tie = {};
  /// Keys that belong to a user of the model, such as the island caller. Training keeps them.
  std::vector<std::pair<std::string, std::variant<double, bool>>> settings = {};
};

/// What is wrong with a definition, and where.
class definition_error : public error {
 public:
  /// `list` is "state", "emission", or empty for a key at the top.
  struct place {
    std::string list;
    std::size_t index;
    std::string name;
    std::string key;
  };

  definition_error(place at, std::string problem)
      : error("{}{}: {}", at.list.empty() ? "" : at.list + " '" + at.name + "': ", at.key, problem),
        at(std::move(at)),
        problem(std::move(problem)) {}

  place at;
  std::string problem;
};

}  // namespace dnadice::hmm
