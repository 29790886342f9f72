#pragma once

#include <span>
#include <string>

#include "dnadice/hmm/segment.hpp"
#include "dnadice/output/output_file.hpp"

namespace dnadice::output {

/// BED lines whose columns from the fourth on are `columns[label]`.
void write_segments(output_file& out, const genome& source, std::span<const hmm::segment> segments,
                    std::span<const std::string> columns);

/// The same with each segment's mean posterior as a last column. Without `columns`, a bedGraph.
void write_posteriors(output_file& out, const genome& source,
                      std::span<const hmm::segment> segments,
                      std::span<const std::string> columns = {});

}  // namespace dnadice::output
