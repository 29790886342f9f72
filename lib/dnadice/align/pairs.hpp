#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "dnadice/align/alignment.hpp"
#include "dnadice/sequence/reader.hpp"

namespace dnadice::align {

/// A record, or the region of it that is aligned.
struct sequence {
  std::string name;
  std::uint64_t start = 0;
  std::uint64_t record_length = 0;
  std::string letters = {};
};

struct sequence_pair {
  std::size_t number = 1;  ///< Its place in the input, from 1.
  sequence query;
  sequence target;

  letter_pair letters() const { return {query.letters, target.letters}; }
};

/// The most cells, the product of a pair's lengths, for scores and for a pair HMM: some minutes.
inline constexpr double most_scored_cells = 1e13;
inline constexpr double most_model_cells = 1e11;

/// Throws `error` for a pair with more cells.
void check_cells(const sequence_pair& pair, double most);

/// The records of two files in order, or records 1–2, 3–4, … of one, held packed.
class pair_list {
 public:
  /// A file that holds a record named by one of `options.regions` gives just its regions, in the
  /// order asked for. Any other file gives all its records.
  pair_list(const std::vector<std::string>& paths, read_options options);

  std::size_t size() const { return parts_.size() / 2; }
  sequence_pair operator[](std::size_t index) const;
  /// The index of a pair that this list gave.
  std::size_t index_of(const sequence_pair& pair) const { return pair.number - first_number_; }
  /// Without its letters.
  sequence target_of(std::size_t index) const { return describe(parts_[2 * index + 1]); }
  /// The alignment that the pair's dashes show. Needs `keep_dashes` and no regions.
  alignment given_alignment(std::size_t index) const;

  /// Keeps one, counted from 0, of `shards` equal runs of pairs. They keep their numbers.
  void keep_shard(std::size_t shard, std::size_t shards);

  /// Unpacks the pairs in order, at most `most_pairs` and about a million letters at a time.
  void for_each_batch(std::size_t most_pairs,
                      const std::function<void(std::span<const sequence_pair>)>& visit) const;

  /// Works on batches side by side. What each call returns is run in the order of the pairs.
  using batch_task = std::function<std::function<void()>(std::span<const sequence_pair>)>;
  void batches_in_order(const batch_task& work) const;

 private:
  static constexpr std::uint64_t batch_letters = 1 << 20;

  struct part {
    std::size_t file;
    std::size_t record;
    std::uint64_t start;
    std::uint64_t end;
  };

  std::vector<part> parts_of_file(std::size_t file, std::span<const region> regions,
                                  std::vector<bool>& found) const;
  sequence describe(const part& piece) const;
  std::vector<std::size_t> batch_edges(std::size_t most_pairs, std::uint64_t enough_letters) const;
  std::vector<sequence_pair> unpack(std::size_t first, std::size_t end) const;

  std::vector<genome> files_;
  std::vector<part> parts_;
  std::size_t first_number_ = 1;
};

}  // namespace dnadice::align
