#pragma once

#include <span>

#include "dnadice/genes/seeds.hpp"

namespace dnadice::genes {

/// The model for this code, with the tables of genes counted in the seeds, and those of other
/// sequence between them. Each count starts from what the GC share lets one expect, so that a short
/// input changes it little.
hmm::model seeded_model(const hmm::model& start, const strands& both, std::span<const seed> seeds,
                        genetic_code code);

}  // namespace dnadice::genes
