#pragma once

#include <cstdint>
#include <string_view>

#include "dnadice/output/output_file.hpp"

namespace dnadice::output {

/// Writes a BED line for [start, end), from 0. `columns` is the fourth column and any later ones,
/// joined by tabs; without it the line has three.
void write_bed(output_file& out, std::string_view record, std::uint64_t start, std::uint64_t end,
               std::string_view columns = {});

}  // namespace dnadice::output
