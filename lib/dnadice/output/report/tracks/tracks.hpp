// What the pictures of `islands` and `decode` keep of a genome as it streams by.
#pragma once

#include "dnadice/hmm/segment.hpp"
#include "dnadice/sequence/cpg.hpp"

namespace dnadice::output::report {

/// Sums over consecutive bins of one record.
struct bins {
  enum column : std::size_t { letters, c, g, cpg, first_lane };
  /// For each lane: the letters in its segments, and the posterior's expectation of them.
  static std::size_t covered(std::size_t lane) { return first_lane + 2 * lane; }
  static std::size_t mass(std::size_t lane) { return covered(lane) + 1; }

  std::size_t columns;
  std::vector<std::uint64_t> edges;  ///< One more than there are bins.
  std::vector<bool> near = {};       ///< Whether a short segment is near, so that detail matters.
  std::vector<float> sums = {};

  std::size_t size() const { return near.size(); }
  float* operator[](std::size_t bin) { return &sums[bin * columns]; }
  const float* operator[](std::size_t bin) const { return &sums[bin * columns]; }

  void append(std::uint64_t end, bool is_near);
  /// Joins the bins between the multiples of a power of two: `fine` for those that are near.
  bins merged(std::uint64_t fine, std::uint64_t coarse) const;
};

struct record_track {
  std::size_t number;  ///< Its place in the input.
  record place;
  bins sums;
  std::uint64_t near_length = 0;
};

/// Here and in `extent`, a record is a `record_track::number`.
struct listed_segment {
  hmm::segment place;
  std::string name;
  cpg_counts counts = {};
};

struct extent {
  std::size_t record;
  std::uint64_t start;
  std::uint64_t end;
};

struct segment_totals {
  std::uint64_t segments = 0;
  std::uint64_t letters = 0;
};

/// The segments of one label; or, in the last lane, of all the labels that have no lane.
struct lane {
  static constexpr int steps_per_decade = 10;

  std::string name;
  segment_totals totals = {};
  std::vector<std::uint64_t> lengths = {};  ///< A histogram of their logarithms.
  std::vector<listed_segment> listed = {};  ///< Those of the records kept, in order.
  bool lists_all = true;                    ///< If not, it lists the longest.
  std::vector<extent> drawn = {};           ///< What all those cover, in order.
  bool draws_all = true;                    ///< If not, `drawn` is empty.
};

struct track_options {
  std::vector<std::string> labels;
  bool covers_all;  ///< Whether every letter is in a segment.
  bool weighed;     ///< Whether the segments have their mass. One that lacks it has NaN.
  /// As `any_model::binned_posteriors`. Empty without a model. Unless the segments cover all, only
  /// the first label has one.
  std::function<void(const genome&, std::span<const std::size_t> labels, std::uint64_t bin,
                     const hmm::segment_sink&)>
      posteriors;
  bool of_genes = false;  ///< Genes have a confidence, and CpG says nothing of them.
};

/// Takes bounded memory: as the genome grows, the bins widen, first those far from any segment.
class genome_tracks {
 public:
  static constexpr std::size_t most_records = 1000;
  static constexpr std::size_t most_listed = 120'000;
  static constexpr std::size_t most_drawn = 1'200'000;
  static constexpr std::size_t most_lanes = 8;

  explicit genome_tracks(track_options settings);

  /// The segments are sorted by record and start. Each has a name, or none has.
  void add(const genome& batch, std::span<const hmm::segment> segments,
           std::span<const std::string> names = {});

  /// The first so many lanes have a posterior.
  std::size_t posterior_lanes() const {
    return !options.posteriors ? 0 : options.covers_all ? lanes.size() : 1;
  }

  bool shows_cpg() const { return is_dna && !options.of_genes; }

  track_options options;
  std::vector<record_track> records;  ///< The longest, in the order of the input.
  std::vector<lane> lanes;
  std::vector<segment_totals> totals;  ///< Of each label.
  bool is_dna = true;
  std::size_t records_seen = 0;
  std::uint64_t letters_seen = 0;
  std::uint64_t fine = 1;  ///< The width of the bins near short segments, and of the others.
  std::uint64_t coarse = 1;

 private:
  struct part;
  using record_list = std::vector<record_track*>;

  std::size_t lane_of(const hmm::segment& each) const {
    return std::min(each.label, lanes.size() - 1);
  }
  record_list keep_longest_records(const genome& batch);
  void widen_bins();
  void add_posteriors(const genome& batch, const record_list& kept);
  static std::vector<part> linear_parts(const genome& batch, std::span<const hmm::segment> segments,
                                        std::span<const std::string> names);
  void count_segments(std::span<const hmm::segment> segments);
  void forget_dropped_records();
  void list_segments(const genome& batch, std::span<const part> parts, const record_list& kept);
  void keep_extents(std::span<const part> parts, const record_list& kept);
};

}  // namespace dnadice::output::report
