#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "dnadice/align/pairs.hpp"
#include "dnadice/output/output_file.hpp"

namespace dnadice::output {

struct score_column {
  std::string_view name;
  std::vector<double> values;  ///< One for each record or pair.
};

/// Rows of a table: each record's name and length, and then the columns.
void write_scores(output_file& out, const genome& source, std::span<const score_column> columns,
                  bool with_header);
/// The same for each query, with the name and length of its target at the end.
void write_scores(output_file& out, const align::pair_list& pairs,
                  std::span<const score_column> columns, bool with_header);

}  // namespace dnadice::output
