#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "dnadice/kernel/blocks/block_list.hpp"

namespace dnadice {

/// What `checkpoints` needs of a schedule: the chain recurrence in one direction, a block at a
/// time.
struct block_recurrence {
  const block_list* blocks;
  direction way;
  std::size_t lanes;
  std::size_t width;          ///< Of a vector.
  std::size_t block_letters;  ///< Of a full block.
  std::size_t fewest_tasks;
  /// Whether the vector after a chain's last block is kept. Without it, short chains take no room.
  bool keeps_last_exits = true;
  const double* origin;  ///< The vector that a chain starts from.
  const double* guess;   ///< One that favours no state; null if guessing is known to be futile.
  /// Whether two vectors differ by rounding at most.
  std::function<bool(const double*, const double*)> agree;
  /// How far apart they are. With it, repairs are repeated side by side while they converge. That
  /// pays where one lane costs as much as all.
  std::function<double(const double*, const double*)> distance = {};
  /// Carries a vector for each lane across its block, and divides it by its largest weight. The
  /// logarithm of that weight is the lane's gain.
  std::function<void(std::span<const std::size_t> blocks, double* vectors, double* gains)> advance;
};

/// The vector at every block's edge, in one direction. From these, any block can be run alone.
///
/// A long chain is cut into stretches that run in parallel, each from a guess. A stretch is then
/// run again from its true entry until it meets its first run, which takes as long as the model
/// takes to forget its start (Maleki, Musuvathi and Mytkowicz 2014). A model that never forgets is
/// run from end to end. The last call of `advance` on a block is the one from its true entry.
class checkpoints {
 public:
  /// `entries_only` leaves out the chains of one block, whose entry is known without running them.
  explicit checkpoints(block_recurrence recurrence, bool entries_only = false);

  const double* entry(std::size_t block) const;
  const double* exit(std::size_t block) const { return &exits_[place_of(block)]; }

  /// The sum of the gains of a chain's blocks, and of `rest`.
  double log_total(std::size_t chain, double rest = 0) const;
  /// The first block that no path crosses.
  std::optional<std::size_t> dead_block() const;
  /// The most blocks that a stretch took to forget its guess.
  std::size_t longest_repair() const { return longest_repair_; }

 private:
  struct stretch;

  std::vector<stretch> cut_stretches(bool entries_only) const;
  std::size_t place_of(std::size_t block) const;
  bool adopt_true_entry(stretch& part) const;
  void run(std::span<stretch* const> parts, bool until_met);
  void run_in_parallel(const std::vector<stretch*>& parts, bool until_met);
  bool forwards() const { return recurrence_.way == direction::forward; }

  block_recurrence recurrence_;
  std::vector<double> exits_;
  std::vector<double> gains_;
  std::size_t longest_repair_ = 0;
};

}  // namespace dnadice
