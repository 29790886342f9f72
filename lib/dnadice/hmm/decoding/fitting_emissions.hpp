#pragma once

#include <bit>
#include <span>
#include <vector>

#include "dnadice/hmm/model.hpp"
#include "dnadice/kernel/tape.hpp"

namespace dnadice::hmm {

/// The emissions whose sum, divided by `rows`, is a symbol's weight: places after `emit_at(i, 0)`.
struct fitting_emissions {
  std::vector<std::size_t> places;
  double rows = 1;

  void find(const symbol& letter, std::size_t order) {
    places.assign(1, 0);
    for (std::size_t back = order + 1; back-- > 0;) {
      const std::size_t contexts = places.size();
      rows = static_cast<double>(contexts);
      for (std::size_t k = 0; k < contexts; ++k) {
        unsigned bases = letter.letter(back);
        const std::size_t place = 4 * places[k];
        places[k] = place + std::countr_zero(bases);
        while ((bases &= bases - 1) != 0) places.push_back(place + std::countr_zero(bases));
      }
    }
  }
  double sum(const model& hmm, std::size_t state) const {
    double total = 0;
    for (const std::size_t place : places) total += hmm.parameters()[hmm.emit_at(state, 0) + place];
    return total;
  }
  double probability(const model& hmm, std::size_t state, const symbol& letter) const {
    return letter.letter() == any_base ? 1 : sum(hmm, state) / rows;
  }
  /// An unknown letter or context is shared out by its posterior.
  void share_out(const model& hmm, std::size_t state, double uses, std::span<double> counts) const {
    if (uses == 0) return;
    const double total = sum(hmm, state);
    for (const std::size_t place : places) {
      const std::size_t at = hmm.emit_at(state, 0) + place;
      counts[at] += uses * (hmm.parameters()[at] / total);
    }
  }
};

}  // namespace dnadice::hmm
