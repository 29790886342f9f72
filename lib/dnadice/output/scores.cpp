#include "dnadice/output/scores.hpp"

#include <fmt/compile.h>

namespace dnadice::output {
namespace {

void write_score_names(output_file& out, std::span<const score_column> columns,
                       std::string_view more) {
  out.write("name\tlength");
  for (const score_column& column : columns) out.print("\t{}", column.name);
  out.print("{}\n", more);
}

void write_score_cells(output_file& out, std::string_view name, std::uint64_t length,
                       std::span<const score_column> columns, std::size_t row) {
  out.write(name);
  char* at = fmt::format_to(out.reserve(32 * (columns.size() + 1)), FMT_COMPILE("\t{}"), length);
  for (const score_column& column : columns)
    at = fmt::format_to(at, FMT_COMPILE("\t{}"), column.values[row]);
  out.advance_to(at);
}

}  // namespace

void write_scores(output_file& out, const genome& source, std::span<const score_column> columns,
                  bool with_header) {
  if (with_header) write_score_names(out, columns, "");
  for (std::size_t k = 0; k < source.records.size(); ++k) {
    write_score_cells(out, source.records[k].name, source.records[k].length, columns, k);
    out.write("\n");
  }
}

void write_scores(output_file& out, const align::pair_list& pairs,
                  std::span<const score_column> columns, bool with_header) {
  if (with_header) write_score_names(out, columns, "\ttarget\ttarget_length");
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const align::sequence_pair pair = pairs[k];
    write_score_cells(out, pair.query.name, pair.query.letters.size(), columns, k);
    out.print("\t{}\t{}\n", pair.target.name, pair.target.letters.size());
  }
}

}  // namespace dnadice::output
