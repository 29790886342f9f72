#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "dnadice/hmm/model.hpp"
#include "dnadice/hmm/segment.hpp"
#include "dnadice/sequence/cpg.hpp"
#include "dnadice/sequence/intervals/region.hpp"

namespace dnadice::hmm {

struct island {
  enum part : std::uint8_t { core, shore, shelf };

  std::size_t record;
  std::uint64_t start;
  std::uint64_t end;
  std::optional<double> confidence;  ///< The mean posterior, for an island that a model called.
  cpg_counts counts;
  part kind = core;
  std::size_t owner = 0;  ///< For a shore or shelf, how many islands come before its own.
};

/// What a caller may choose in place of the model's own settings.
struct island_options {
  std::optional<std::size_t> label = {};  ///< By default, "island".
  /// An island's posterior exceeds this. If the model has none either, the best path decides.
  std::optional<double> threshold = {};
  std::optional<std::uint64_t> min_length = {};
  bool keep_undepleted = false;  ///< Calls islands even where CpG is not depleted.
};

/// The records that were not judged as a mammal's are.
struct unusual_records {
  std::size_t undepleted = 0;
  cpg_counts undepleted_counts = {};
  std::size_t weakly_depleted = 0;  ///< They were judged against their own background.

  unusual_records& operator+=(const unusual_records& more);
};

struct island_calls {
  std::vector<island> islands;
  unusual_records unusual = {};
};

/// Runs a model as its settings say: see docs/islands.md. Every result for a record depends on that
/// record alone.
class island_caller {
 public:
  explicit island_caller(const model& hmm, const island_options& options = {});

  /// In order. An island across the origin of a ring comes in two parts.
  island_calls operator()(const genome& source) const;

  /// Cuts each contig into the parts of islands, and the rest, which gets the label `other`.
  void decode(const genome& source, std::size_t other, const segment_sink& sink) const;
  /// The posterior that the islands were called from, in bins as `hmm::binned_posteriors` gives.
  void binned_posteriors(const genome& source, std::uint64_t bin, const segment_sink& sink) const;
  /// Sets the mass of each segment to its expected number of island bases. They are sorted.
  void weigh(const genome& source, std::span<segment> segments) const;
  /// Where the model is run. Elsewhere, the posterior counts as 0.
  std::vector<segment> searched(const genome& source) const;

 private:
  struct plan;

  model model_;
  std::size_t label_;
  std::optional<double> threshold_;
  std::uint64_t min_length_;
  bool needs_depletion_;
};

/// The islands that the command of that name calls.
std::vector<island> call_islands(const model& hmm, const genome& source,
                                 std::optional<std::size_t> label = {},
                                 std::optional<double> threshold = {});

/// The islands of the UCSC Genome Browser's rule. Like its program, the rule reads through gaps.
std::vector<island> ucsc_islands(const genome& source, std::uint64_t min_length = 0);

/// Drops the islands that overlap any of these intervals.
void exclude(std::vector<island>& islands, const genome& source, std::span<const region> intervals);

struct shore_widths {
  std::uint64_t shore = 2000;
  std::uint64_t shelf = 2000;
};
/// The islands with a shore on each side and a shelf beyond it, in order. These stop at gaps, at
/// record ends and half-way to the next island.
std::vector<island> with_shores(const genome& source, const std::vector<island>& islands,
                                const shore_widths& widths = {});

}  // namespace dnadice::hmm
