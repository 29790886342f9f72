#pragma once

#include <string>
#include <vector>

#include "dnadice/sequence/intervals/region.hpp"
#include "dnadice/support/input_file.hpp"

namespace dnadice {

/// The intervals of a file or of `-`, in their order: BED, GFF3, GTF or a table of UCSC's. Of GFF3
/// and GTF, only features of the given types are read, or by default all that do not stand for a
/// whole record. A feature's label is its type.
std::vector<region> read_intervals(const std::string& path,
                                   const std::vector<std::string>& feature_types = {});
std::vector<region> read_intervals(const block_source& blocks, const std::string& source,
                                   const std::vector<std::string>& feature_types = {});

}  // namespace dnadice
