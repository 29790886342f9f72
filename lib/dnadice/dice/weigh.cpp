#include "dnadice/dice/weigh.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/kernel/chain.hpp"
#include "dnadice/semiring/tropical.hpp"
#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/dice/weigh.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/kernel/scaling-inl.hpp"
#include "dnadice/support/simd/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::dice::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The table's counts have a unit in each lane, and the list's a die.
using unit_lanes = dnadice::HWY_NAMESPACE::weights<std::min(
    dnadice::HWY_NAMESPACE::native_lanes<double>, unit_batch::group)>;
using die_lanes = dnadice::HWY_NAMESPACE::weights<die_rows::lanes>;

/// Four registers at once hide the latency of a long chain of operations.
using wide_lanes = dnadice::HWY_NAMESPACE::weights<4 * unit_lanes::size>;

/// Weighs a batch tile by tile: as many units as keep their scores in the nearest cache.
class unit_weigher {
 public:
  static constexpr std::size_t tile = 384;

  unit_weigher(const unit_batch& batch, const die_rows& logarithms)
      : batch_(batch), logarithms_(logarithms), scores_(logarithms.width() * stride) {}

  /// Scores the tile that starts at a unit, and returns how many units it has.
  std::size_t score(std::size_t first) {
    first_ = first;
    size_ = std::min(tile, batch_.units.size() - first);
    for (std::size_t die = 0; die < logarithms_.width(); die += die_rows::lanes) {
      for (std::size_t k = 0; k < size_; k += block * unit_lanes::size) score_table(die, k);
      for (std::size_t k = 0; k < size_ && has_list(); ++k) score_list(die, k);
    }
    return size_;
  }

  double* scores(std::size_t die) { return scores_.data() + die * stride; }

  /// Turns the scores into posteriors, and returns the tile's log-likelihood. A unit is one step of
  /// the chain from the picks of the dice, and its best path scales the sum over all.
  double normalise() {
    const auto dice = all_states(logarithms_.dice());
    const double* const picks = logarithms_[0];
    double* const first = scores(0);
    // Lanes beyond the last unit give the likeliest die all, and so add nothing.
    const double* const likeliest = std::max_element(picks, picks + dice.size());
    for (const std::size_t die : dice) {
      std::fill_n(scores(die) + size_, -size_ % wide_lanes::size,
                  picks + die == likeliest ? -picks[die] : never);
    }
    wide_lanes scale(0);
    // A sum is at most the number of dice, so a tile's product stays in range.
    wide_lanes product(1);
    for (std::size_t k = 0, size = size_; k < size; k += wide_lanes::size) {
      const auto pick = [&](std::size_t die) { return wide_lanes(picks[die]); };
      const auto score = [&](std::size_t die) {
        return wide_lanes::load(first + die * stride + k);
      };
      const wide_lanes best = chain_step<tropical<wide_lanes>>(dice, pick, score);
      wide_lanes sum(0);
      for (const std::size_t die : dice) {
        const wide_lanes share = exp(pick(die) + score(die) - best);
        share.store(first + die * stride + k);
        sum = sum + share;
      }
      const wide_lanes inverse = wide_lanes(1) / sum;
      for (const std::size_t die : dice) (score(die) * inverse).store(first + die * stride + k);
      scale = scale + best;
      product = product * sum;
    }
    return sum_of_lanes(scale + log(product));
  }

  void add_uses(die_rows& uses) {
    for (std::size_t die = 0; die < logarithms_.width(); die += die_rows::lanes) {
      use_table<1>(die, 0, uses);
      for (std::size_t row = 1; row < batch_.rows; row += block) use_table<block>(die, row, uses);
      for (std::size_t k = 0; k < size_ && has_list(); ++k) use_list(die, k, uses);
    }
  }

 private:
  /// Of the dice's rows of scores, which would otherwise compete for the same sets of the cache.
  static constexpr std::size_t stride = tile + 8;

  static void for_dice(const auto& visit) {
#pragma GCC unroll 8
    for (std::size_t j = 0; j < die_rows::lanes; ++j) visit(j);
  }

  /// With 32 registers, each load serves two rows of sums.
  static constexpr std::size_t block = unit_lanes::size == 8 ? 2 : 1;

  template <std::size_t Size>
  static void for_block(const auto& visit) {
    for_dice([&](std::size_t j) {
      visit(0, j);
      if constexpr (Size > 1) visit(1, j);
    });
  }

  static unit_lanes load_counts(const std::uint16_t* counts) {
    const auto narrow = hn::LoadU(hn::Rebind<std::uint16_t, unit_lanes::tag>(), counts);
    return unit_lanes::from_parts([&](std::size_t) {
      return hn::PromoteTo(unit_lanes::tag(),
                           hn::PromoteTo(hn::Rebind<std::int32_t, unit_lanes::tag>(), narrow));
    });
  }

  bool has_list() const {
    return batch_.listed(first_).data() !=
           batch_.list.data() + batch_.list_ends[first_ + size_ - 1];
  }

  /// For `block` registers of units.
  void score_table(std::size_t die, std::size_t k) {
    unit_lanes sums[block][die_rows::lanes];
    for_block<block>([&](std::size_t b, std::size_t j) { sums[b][j] = unit_lanes(0); });
    const std::uint16_t* counts = batch_.table.data() + batch_.at(first_ + k, first_symbol_row);
    const double* weights = logarithms_[first_symbol_row] + die;
    const std::size_t width = logarithms_.width();
    const std::size_t next_units = batch_.at(unit_lanes::size, 0);
    for (std::size_t left = batch_.rows - first_symbol_row; left > 0;
         --left, counts += unit_batch::group, weights += width) {
      for_block<block>([&](std::size_t b, std::size_t j) {
        sums[b][j] =
            multiply_add(load_counts(counts + b * next_units), unit_lanes(weights[j]), sums[b][j]);
      });
    }
    double* const to = scores(die) + k;
    for_block<block>([&](std::size_t b, std::size_t j) {
      sums[b][j].store(to + j * stride + b * unit_lanes::size);
    });
  }

  template <std::size_t Rows>
  void use_table(std::size_t die, std::size_t row, die_rows& uses) {
    unit_lanes sums[Rows][die_rows::lanes];
    for_block<Rows>([&](std::size_t b, std::size_t j) { sums[b][j] = unit_lanes(0); });
    const double* const shares = scores(die);
    const std::uint16_t* const counts = &batch_.table[batch_.at(first_, row)];
    for (std::size_t k = 0; k < size_; k += unit_lanes::size) {
      for_block<Rows>([&](std::size_t b, std::size_t j) {
        sums[b][j] = multiply_add(load_counts(counts + batch_.at(k, b)),
                                  unit_lanes::load(shares + j * stride + k), sums[b][j]);
      });
    }
    for_block<Rows>(
        [&](std::size_t b, std::size_t j) { uses[row + b][die + j] += sum_of_lanes(sums[b][j]); });
  }

  void score_list(std::size_t die, std::size_t k) {
    const auto weigh = [&](occurrences each) {
      return die_lanes(each.count) *
             die_lanes::load(logarithms_[first_symbol_row + each.symbol] + die);
    };
    die_lanes sum(0);
    for (const occurrences each : batch_.listed(first_ + k)) sum = sum + weigh(each);
    double sums[die_rows::lanes];
    sum.store(sums);
    for_dice([&](std::size_t j) { scores(die + j)[k] += sums[j]; });
  }

  void use_list(std::size_t die, std::size_t k, die_rows& uses) {
    double shares[die_rows::lanes];
    for_dice([&](std::size_t j) { shares[j] = scores(die + j)[k]; });
    const die_lanes share = die_lanes::load(shares);
    double* const rows = uses[first_symbol_row] + die;
    const std::size_t width = uses.width();
    for (const occurrences each : batch_.listed(first_ + k)) {
      double* const row = rows + each.symbol * width;
      multiply_add(die_lanes(each.count), share, die_lanes::load(row)).store(row);
    }
  }

  const unit_batch& batch_;
  const die_rows& logarithms_;
  aligned_doubles scores_;
  std::size_t first_ = 0;
  std::size_t size_ = 0;
};

/// Gives either the scores, or the expected counts and the log-likelihood.
HWY_FLATTEN double weigh_in_lanes(const unit_batch& batch, const die_rows& logarithms,
                                  die_rows* scores, die_rows* uses) {
  unit_weigher weigher(batch, logarithms);
  double total = 0;
  for (std::size_t first = 0; first < batch.units.size(); first += unit_weigher::tile) {
    const std::size_t size = weigher.score(first);
    if (uses != nullptr) {
      total += weigher.normalise();
      weigher.add_uses(*uses);
      continue;
    }
    for (std::size_t die = 0; die < logarithms.dice(); ++die) {
      for (std::size_t k = 0; k < size; ++k) (*scores)[first + k][die] = weigher.scores(die)[k];
    }
  }
  return total;
}

}  // namespace dnadice::dice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice::dice {
namespace {

double restore_infinity(double logarithm) { return logarithm <= never ? -HUGE_VAL : logarithm; }

}  // namespace

HWY_EXPORT(weigh_in_lanes);

die_rows score_units(const unit_batch& batch, const die_rows& logarithms) {
  die_rows scores(batch.units.size(), logarithms.dice());
  HWY_DYNAMIC_DISPATCH(weigh_in_lanes)(batch, logarithms, &scores, nullptr);
  std::ranges::transform(scores.all(), scores.all().begin(), restore_infinity);
  return scores;
}

double expect_units(const unit_batch& batch, const die_rows& logarithms, die_rows& uses) {
  return restore_infinity(HWY_DYNAMIC_DISPATCH(weigh_in_lanes)(batch, logarithms, nullptr, &uses));
}

}  // namespace dnadice::dice
#endif
