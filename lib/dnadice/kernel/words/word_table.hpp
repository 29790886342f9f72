#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/kernel/words/dense_automaton.hpp"
#include "dnadice/kernel/words/row_format.hpp"
#include "dnadice/kernel/words/step_list.hpp"
#include "dnadice/kernel/words/word_kernels.hpp"

namespace dnadice {

/// Derivatives of the log-likelihood, summed over steps, laid out like a `word_table`. Extended
/// ones have only a mantissa: their exponent is minus that of their weight.
struct word_slots {
  aligned_doubles matrices;
  aligned_doubles posteriors;  ///< Of each state for each token, when factored.
};

/// The matrix of every token: each word's letters multiplied out in a semiring, so that
/// one step consumes a whole word (Lifshits, Mozes, Weimann and Ziv-Ukelson 2009).
class word_table {
 public:
  word_table(const step_list& steps, dense_automaton weights, arithmetic math);

  const step_list& steps() const { return *steps_; }
  const dense_automaton& weights() const { return weights_; }
  arithmetic math() const { return format_.math; }
  const row_format& format() const { return format_; }
  const word_kernels& kernels() const { return *kernels_; }

  step_matrices reading(direction way) const;
  /// The matrix of a token, unless factored.
  const double* matrix(token word, direction way = direction::forward) const {
    return sides_[static_cast<int>(way)].matrices.data() + word * format_.matrix_size();
  }

  word_slots empty_slots() const;
  /// Pushes the slots back through each word's letters, to the expected uses of each weight.
  dense_automaton expected_counts(word_slots slots) const;

  /// Calls `visit(word, prefix, last letter, length)` for each word of two letters or more, after
  /// its prefix.
  void for_words(const auto& visit) const {
    const vocabulary& words = steps().words();
    for (std::size_t letters = 2; letters <= steps().plan().word; ++letters) {
      for (token word = words.first(letters); word < words.first(letters - 1); ++word) {
        visit(word, words.part(word, letters, 0, letters - 1),
              words.part(word, letters, letters - 1, 1), letters);
      }
    }
  }

 private:
  struct side {
    aligned_doubles matrices;
    std::vector<std::vector<std::uint32_t>> sources;
  };

  /// The places in a table of an entry of `dense_automaton::transitions`, and of `emissions`.
  std::size_t transition_place(std::size_t index) const;
  std::size_t emission_place(std::size_t index) const;
  void for_letter_edges(const auto& visit) const;
  void multiply_out();
  void factor();
  void transpose();
  void find_sources(side& table) const;

  const step_list* steps_;
  dense_automaton weights_;
  row_format format_;
  const word_kernels* kernels_;
  side sides_[2];
  std::vector<std::uint32_t> matrix_of_;
  aligned_doubles emissions_;
};

}  // namespace dnadice
