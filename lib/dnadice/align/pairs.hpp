// The pairs of sequences that one or two files give.
#pragma once

#include <functional>
#include <memory>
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
  std::size_t rank = 0;  ///< Its place, from 0, among its query's pairs, which come together.

  letter_pair letters() const { return {query.letters, target.letters}; }
};

/// Of the query.
enum class strand { forward, reverse, both };

enum class pairing {
  /// Records 1–2, 3–4, … of one file. Of two files, the records in order, or the only record of
  /// one with each of the other.
  ordered,
  /// Every query with every target. In one file, each record with those after it.
  all,
  /// Like `all`, but in one file each record is the query of all the others.
  all_both_ways
};

/// The most cells, the product of a pair's lengths, for scores and for a pair HMM: some minutes.
inline constexpr double most_scored_cells = 1e13;
inline constexpr double most_model_cells = 1e11;

/// Throws `error` for a pair with more cells.
void check_cells(const sequence_pair& pair, double most);

/// The coordinates [start, end) of a record.
struct held_part {
  std::shared_ptr<const genome> file;
  std::size_t record;
  std::uint64_t start;
  std::uint64_t end;

  sequence unpack() const;
};
using held_parts = std::shared_ptr<const std::vector<held_part>>;

using batch_visitor = std::function<void(std::span<const sequence_pair>)>;
/// Works on a batch, and returns the rest of its work, which is run in the order of the pairs.
using batch_task = std::function<std::function<void()>(std::span<const sequence_pair>)>;

class pair_source;

/// Pairs whose records are all held, packed, each once.
class pair_list {
 public:
  /// A file that holds a record named by one of `options.regions` gives just its regions, in the
  /// order asked for. Any other file gives all its records.
  pair_list(const std::vector<std::string>& paths, const read_options& options,
            pairing plan = pairing::ordered);
  explicit pair_list(const pair_source& source);

  std::size_t size() const { return size_; }
  sequence_pair operator[](std::size_t index) const;
  /// The index of a pair that this list gave.
  std::size_t index_of(const sequence_pair& pair) const { return pair.number - first_number_; }
  /// The alignment that the pair's dashes show. Needs `keep_dashes` and whole records.
  alignment given_alignment(std::size_t index) const;

  /// Keeps one, counted from 0, of `shards` equal runs of pairs. They keep their numbers.
  void keep_shard(std::size_t shard, std::size_t shards);

  /// Unpacks the pairs in order, at most `most_pairs` and about a million letters at a time.
  void for_each_batch(std::size_t most_pairs, const batch_visitor& visit) const;
  /// Works on batches side by side.
  void batches_in_order(const batch_task& work) const;

 private:
  friend class pair_source;

  enum class layout { neighbours, side_by_side, product, with_later, with_others };
  struct place {
    const held_part& query;
    const held_part& target;
    std::size_t rank;
  };

  pair_list(layout shape, held_parts queries, held_parts targets);
  place locate(std::size_t index) const;
  std::size_t batch_end(std::size_t first, std::size_t most_pairs,
                        std::uint64_t enough_letters) const;
  std::vector<sequence_pair> unpack(std::size_t first, std::size_t end) const;

  layout shape_;
  held_parts queries_;
  held_parts targets_;
  std::size_t skipped_ = 0;  ///< Pairs of the layout before the first of this list.
  std::size_t size_ = 0;
  std::size_t first_number_ = 1;
  std::size_t first_rank_ = 0;
};

/// The pairs of `pair_list`, in the same order, without holding the larger file. Regions, and all
/// pairs of one file, need every record at hand.
class pair_source {
 public:
  pair_source(std::vector<std::string> paths, read_options options,
              pairing plan = pairing::ordered);
  /// The same from genomes in memory, in place of one or two files.
  pair_source(const std::vector<std::shared_ptr<const genome>>& files, pairing plan);

  /// Gives the pairs as consecutive lists. A pipe can be read only once.
  void for_each_list(const std::function<void(const pair_list&)>& visit) const;
  void batches_in_order(const batch_task& work) const;

  /// Gives each target once, before any pair is asked for. From then on, a pipe is held.
  void for_each_target(const std::function<void(const sequence&)>& visit);

 private:
  friend class pair_list;
  using list_visitor = std::function<void(pair_list)>;

  std::vector<held_parts> read_all() const;
  pair_list list_of(const std::vector<held_parts>& files) const;
  void stream_neighbours(const list_visitor& visit) const;
  void stream_two_files(const list_visitor& visit) const;

  std::vector<std::string> paths_;
  read_options options_;
  pairing plan_;
  std::vector<held_parts> held_;  ///< Of each file, or empty if the larger is streamed.
};

}  // namespace dnadice::align
