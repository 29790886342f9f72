#pragma once

#include <span>
#include <string>

#include "dnadice/hmm/decoding/other_paths.hpp"
#include "dnadice/output/output_file.hpp"

namespace dnadice::output {

/// BED lines whose columns from the fourth on are `columns[label]`.
void write_segments(output_file& out, const genome& source, std::span<const hmm::segment> segments,
                    std::span<const std::string> columns);

/// The same with each segment's mean posterior as a last column. Without `columns`, a bedGraph.
void write_posteriors(output_file& out, const genome& source,
                      std::span<const hmm::segment> segments,
                      std::span<const std::string> columns = {});

/// BED4+2: each path's segments with its rank and log probability. They are sorted by position and
/// then by rank, so that the file can be indexed.
void write_ranked_paths(output_file& out, const genome& source,
                        std::span<const hmm::ranked_path> paths,
                        std::span<const std::string> labels);

}  // namespace dnadice::output
