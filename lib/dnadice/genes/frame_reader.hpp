#pragma once

#include <vector>

#include "dnadice/genes/genes.hpp"

namespace dnadice::genes {

/// Runs the model over records that are taken as linear, and returns the genes that its posteriors
/// put in their open frames, in no particular order.
std::vector<gene> read_frames(const hmm::model& hmm, const genome& source, double threshold);

}  // namespace dnadice::genes
