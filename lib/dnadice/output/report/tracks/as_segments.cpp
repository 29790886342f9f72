#include "dnadice/output/report/tracks/as_segments.hpp"

namespace dnadice::output::report {

std::vector<hmm::segment> as_segments(std::span<const hmm::island> islands) {
  std::vector<hmm::segment> segments;
  for (const hmm::island& each : islands) {
    if (each.kind != hmm::island::core) continue;
    segments.push_back({each.record, each.start, each.end, 0,
                        each.confidence.value_or(0) * static_cast<double>(each.end - each.start)});
  }
  return segments;
}

std::vector<hmm::segment> as_segments(const genome& source, std::span<const genes::gene> found) {
  std::vector<hmm::segment> segments;
  for (const auto& [record, start, end, k] : genes::linear_parts(source, found)) {
    segments.push_back({record, start, end, found[k].strand == '+' ? 0U : 1U,
                        found[k].confidence * static_cast<double>(end - start)});
  }
  return segments;
}

}  // namespace dnadice::output::report
