#pragma once

#include <functional>
#include <vector>

#include "dnadice/hmm/model.hpp"
#include "dnadice/hmm/segment.hpp"

namespace dnadice::hmm {

/// The segments of a path drawn from the posterior.
void decode_sample(const model& hmm, const genome& source, std::uint64_t seed,
                   const segment_sink& sink);

struct ranked_path {
  std::size_t rank;  ///< From 1.
  double log_probability;
  std::vector<segment> segments;
};

/// `best_paths` refuses more than ten paths if paths × letters × (edges + 16) exceeds this.
inline constexpr double most_ranking_work = 5e11;

/// The `count` best state paths of each record, or all that it has, from the best down. Those of a
/// ring are the closed paths that meet its best one somewhere.
void best_paths(const model& hmm, const genome& source, std::size_t count,
                const std::function<void(const ranked_path&)>& sink);

}  // namespace dnadice::hmm
