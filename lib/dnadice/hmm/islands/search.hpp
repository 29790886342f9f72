#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "dnadice/hmm/model.hpp"
#include "dnadice/hmm/segment.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice::hmm {

/// Where a model is run, from its settings. By default, on every contig.
class island_search {
 public:
  /// Throws an `error` if the settings do not fit together.
  explicit island_search(const model& hmm);

  /// The spans of a record, each of which is to be one chain. They begin and end with a letter.
  std::vector<segment> spans(const genome& source, std::size_t record) const;

 private:
  std::vector<segment> around_seeds(const genome& source, std::size_t record) const;

  std::uint64_t seed_cpg_;  ///< A seed has this many CpGs within `seed_length_` bases.
  std::uint64_t seed_length_;
  /// How far from a seed the model is run, and the longest gap that a chain carries across.
  std::uint64_t reach_;
};

/// A setting that is a whole number; 0 if the model lacks it.
std::uint64_t count_setting(const model& hmm, std::string_view key);

/// Spans of a genome as the contigs of another, at the same coordinates. The gaps within a span
/// become unknown letters, of which one in 16 is A or T.
struct excerpt {
  genome letters;
  std::vector<std::size_t> records;  ///< For each of its records, the index in the source.

  excerpt(const genome& source, std::span<const segment> spans);
};

}  // namespace dnadice::hmm
