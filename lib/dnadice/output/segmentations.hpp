#pragma once

#include "dnadice/hmm/decoding/parametric_decoding.hpp"
#include "dnadice/output/output_file.hpp"

namespace dnadice::output {

/// A table with a row for each segmentation.
void write_segmentations(output_file& out, std::span<const hmm::segmentation> found);

/// BED of the label's runs in each segmentation, whose number is the fifth column.
void write_segmentation_runs(output_file& out, const genome& source,
                             const hmm::parametric_decoding& found,
                             std::span<const std::string> labels);

}  // namespace dnadice::output
