#pragma once

#include <bit>
#include <span>
#include <vector>

#include "dnadice/hmm/model.hpp"
#include "dnadice/sequence/alphabet.hpp"

namespace dnadice {

/// All that the weights of one letter of DNA may depend on.
struct symbol {
  std::uint32_t sets = 0;  ///< A `base_set` in each four bits: the letter's own, then its context.
  std::uint16_t constraint = 0;
  bool first = false;  ///< Of its chain.
  bool last = false;

  /// The letter `back` places away. Beyond its chain, it may be any base.
  base_set letter(std::size_t back = 0) const { return (sets >> (4 * back)) & 15U; }
};

namespace hmm {

/// The entries of a table that fit a letter and its context. An ambiguous letter weighs the sum of
/// its meanings, and an unknown context the mean of its rows.
class fitting_emissions {
 public:
  void find(const symbol& letter, std::size_t order) {
    find(order, 4, letter.letter() == any_base, [&](std::size_t back, const auto& take) {
      for (unsigned bases = letter.letter(back); bases != 0; bases &= bases - 1)
        take(std::countr_zero(bases));
    });
  }
  /// `codes` has the letter and then its context, each a symbol of the alphabet or `symbols` for
  /// any.
  void find(std::span<const std::uint32_t> codes, std::size_t symbols) {
    find(codes.size() - 1, symbols, codes[0] == symbols, [&](std::size_t back, const auto& take) {
      if (codes[back] < symbols) return take(codes[back]);
      for (std::size_t code = 0; code < symbols; ++code) take(code);
    });
  }

  double probability(const double* table) const { return missing_ ? 1 : sum(table) / rows_; }
  /// An unknown letter or context is shared out by its posterior.
  void share_out(const double* table, double uses, double* counts) const {
    const double total = uses == 0 ? 0 : sum(table);
    if (total == 0) return;
    for (const std::size_t place : places_) counts[place] += uses * (table[place] / total);
  }

  /// The same for a state of the definition, and counts of the parameters.
  double probability(const model& hmm, std::size_t state, const symbol& /*letter*/) const {
    return probability(&hmm.parameters()[hmm.emit_at(state)]);
  }
  void share_out(const model& hmm, std::size_t state, double uses, std::span<double> counts) const {
    share_out(&hmm.parameters()[hmm.emit_at(state)], uses, &counts[hmm.emit_at(state)]);
  }

 private:
  void find(std::size_t order, std::size_t symbols, bool missing, const auto& for_meanings) {
    missing_ = missing;
    places_.assign(1, 0);
    for (std::size_t back = order + 1; back-- > 0;) {
      rows_ = static_cast<double>(places_.size());
      contexts_.swap(places_);
      places_.clear();
      for (const std::size_t context : contexts_)
        for_meanings(back, [&](std::size_t code) { places_.push_back(context * symbols + code); });
    }
  }
  double sum(const double* table) const {
    double total = 0;
    for (const std::size_t place : places_) total += table[place];
    return total;
  }

  std::vector<std::size_t> places_, contexts_;
  double rows_ = 1;
  bool missing_ = false;
};

}  // namespace hmm
}  // namespace dnadice
