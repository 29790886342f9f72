#include "dnadice/align/sweep/pruning.hpp"

#include <algorithm>
#include <cstdlib>

namespace dnadice::align {
namespace {

constexpr std::int64_t first_spare_spaces = 512;
constexpr std::int64_t tile_overhang = 1024;  // What a row of tiles sweeps beyond the band.

}  // namespace

pruning::pruning(const grid_rules& rules, letter_pair pair)
    : height_(std::ssize(pair.query)),
      width_(std::ssize(pair.target)),
      pair_(std::max<std::int64_t>(rules.best_pair, 0)),
      space_(rules.weights.space),
      gap_(rules.weights.gap),
      most_spaces_(std::abs(height_ - width_) + first_spare_spaces),
      active_(rules.ends == mode::global && rules.penalises_gaps() && pair_ + space_ > 0 &&
              4 * (most_spaces_ + tile_overhang) <= width_) {}

bool pruning::keeps(std::size_t i, std::size_t j, const score_edge& edge) const {
  const std::int64_t rows_left = height_ - static_cast<std::int64_t>(i);
  const std::int64_t columns_left = width_ - static_cast<std::int64_t>(j);
  const std::int64_t spaces_before = std::abs(static_cast<std::int64_t>(i - j));
  const std::int64_t spaces_after = std::abs(rows_left - columns_left);
  const std::int64_t rest = pair_ * std::min(rows_left, columns_left) - space_ * spaces_after;
  return !active_ ||
         (spaces_before + spaces_after <= most_spaces_ && edge.diagonal + rest >= floor_);
}

bool pruning::widen(std::int64_t score) {
  if (!active_) return false;
  floor_ = score;
  // Two spaces take the place of a pair.
  const std::int64_t needed = (pair_ * (height_ + width_) - 2 * score) / (pair_ + 2 * space_);
  if (needed <= most_spaces_) return false;
  // A score far below perfect may only have missed a long gap, which a wider band finds cheaply.
  most_spaces_ = needed <= 64 * most_spaces_ ? needed : 8 * most_spaces_;
  return true;
}

// To drop a letter from the end of an alignment loses at most its pair and a space, and to add
// one loses a space. Either may open one gap.
void pruning::mend(std::span<score_edge> top, std::span<score_edge> left) const {
  if (!active_) return;
  std::int64_t corner = top[0].diagonal;
  for (const std::span<score_edge> side : {top.subspan(1), left}) {
    std::int64_t lost = gap_;
    for (const score_edge& edge : side)
      corner = std::max(corner, edge.diagonal - (lost += pair_ + space_));
  }
  top[0] = {corner, corner - gap_ - space_};
  for (const std::span<score_edge> side : {top.subspan(1), left}) {
    std::int64_t sure = corner - gap_;
    for (score_edge& edge : side) {
      sure -= space_;
      edge = {std::max(edge.diagonal, sure), std::max(edge.gap, sure - gap_ - space_)};
    }
  }
}

}  // namespace dnadice::align
