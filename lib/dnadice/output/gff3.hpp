#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dnadice/output/output_file.hpp"

namespace dnadice::output {

struct gff3_feature {
  std::string_view record;
  std::string_view type;    ///< A Sequence Ontology term, such as "CpG_island".
  std::uint64_t start = 0;  ///< [start, end) from 0, as everywhere; the file counts from 1.
  std::uint64_t end = 0;
  std::optional<double> score = {};
  /// Tags and unescaped values. Tags that begin with a capital are reserved, as `ID` and `Name`.
  std::vector<std::pair<std::string_view, std::string>> attributes = {};
  char strand = '.';
  char phase = '.';  ///< Of a CDS: the letters before its first whole codon.
};

/// The first line of a GFF3 file.
void write_gff3_header(output_file& out);
/// The directive that gives a record's length, which goes before its features.
void write_gff3_extent(output_file& out, std::string_view record, std::uint64_t length);
void write_gff3(output_file& out, const gff3_feature& feature);

}  // namespace dnadice::output
