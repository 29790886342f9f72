// Islands and genes as the segments that tracks show, each with its confidence as its mass.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "dnadice/genes/genes.hpp"
#include "dnadice/hmm/islands.hpp"
#include "dnadice/output/report/tracks/tracks.hpp"

namespace dnadice::output::report {

std::vector<std::string> island_labels(bool with_shores);
/// With those labels.
std::vector<hmm::segment> as_segments(std::span<const hmm::island> islands);
track_options gene_tracks();
/// With the labels of those.
std::vector<hmm::segment> as_segments(std::span<const genes::gene> found);

}  // namespace dnadice::output::report
