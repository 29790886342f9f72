#include "dnadice/output/bed.hpp"

#include <fmt/compile.h>

#include <algorithm>

namespace dnadice::output {

void write_bed(output_file& out, std::string_view record, std::uint64_t start, std::uint64_t end,
               std::string_view columns) {
  const std::size_t longest = record.size() + columns.size() + 64;
  if (longest > output_file::largest_reservation) {
    return out.print("{}\t{}\t{}{}{}\n", record, start, end, columns.empty() ? "" : "\t", columns);
  }
  char* at = std::ranges::copy(record, out.reserve(longest)).out;
  at = fmt::format_to(at, FMT_COMPILE("\t{}\t{}"), start, end);
  if (!columns.empty()) *at++ = '\t';
  at = std::ranges::copy(columns, at).out;
  *at++ = '\n';
  out.advance_to(at);
}

}  // namespace dnadice::output
