#pragma once

#include <functional>
#include <span>

#include "dnadice/hmm/model.hpp"
#include "dnadice/hmm/segment.hpp"

namespace dnadice::hmm {

/// The label at each letter of `genome::bases`, along a path drawn from the posterior.
std::vector<std::uint8_t> sample_labels(const model& hmm, const genome& source, std::uint64_t seed);
void decode_sample(const model& hmm, const genome& source, std::uint64_t seed,
                   const segment_sink& sink);

struct ranked_path {
  std::size_t rank;  ///< From 1.
  double log_probability;
  std::vector<segment> segments;
};

/// The `count` best state paths of each record, or all that it has, from the best down.
void best_paths(const model& hmm, const genome& source, std::size_t count,
                const std::function<void(const ranked_path&)>& sink);

}  // namespace dnadice::hmm
