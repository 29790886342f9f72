#pragma once

#include "dnadice/homotopy/proof.hpp"
#include "dnadice/output/output_file.hpp"

namespace dnadice::output {

/// Writes `{"systems": [...]}`. Every number is the shortest decimal that reads back as its double.
void write_proofs(output_file& out, std::span<const homotopy::proof> proofs);

}  // namespace dnadice::output
