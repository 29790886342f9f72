#pragma once

#include "dnadice/hmm/model.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice::hmm {

/// The model for a genome of another GC share. Every state's odds of C or G move by the factor
/// between that genome's odds and the model's, so the states keep their contrasts and so their
/// meaning, which unlabelled training would lose. A model with `own_background` instead treats the
/// whole genome as it would one record.
model adapt(model hmm, const genome& source);

}  // namespace dnadice::hmm
