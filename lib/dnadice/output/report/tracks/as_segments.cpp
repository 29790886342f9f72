#include "dnadice/output/report/tracks/as_segments.hpp"

#include <cmath>

namespace dnadice::output::report {

std::vector<std::string> island_labels(bool with_shores) {
  if (with_shores) return {"island", "shore", "shelf"};
  return {"island"};
}

std::vector<hmm::segment> as_segments(std::span<const hmm::island> islands) {
  std::vector<hmm::segment> segments;
  for (const hmm::island& each : islands) {
    segments.push_back(
        {each.record, each.start, each.end, each.kind,
         each.confidence.value_or(NAN) * static_cast<double>(each.end - each.start)});
  }
  return segments;
}

track_options gene_tracks() { return {{"forward gene", "reverse gene"}, false, true, {}, true}; }

std::vector<hmm::segment> as_segments(std::span<const genes::gene> found) {
  std::vector<hmm::segment> segments;
  for (const genes::gene& each : found) {
    segments.push_back({each.record, each.start, each.end, each.strand == '+' ? 0U : 1U,
                        each.confidence * static_cast<double>(each.length()), each.strand});
  }
  return segments;
}

}  // namespace dnadice::output::report
