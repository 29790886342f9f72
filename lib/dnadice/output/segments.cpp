#include "dnadice/output/segments.hpp"

#include <array>

#include "dnadice/output/bed.hpp"

namespace dnadice::output {
namespace {

/// A probability to six decimals. A track has one for every base, which is too many for fmt.
std::array<char, 8> six_decimals(double probability) {
  std::array<char, 8> text{'0', '.'};
  auto millionths = static_cast<std::uint32_t>(probability * 2e6 + 1) / 2;
  for (std::size_t place = 7; place > 1; --place, millionths /= 10)
    text[place] = static_cast<char>('0' + millionths % 10);
  text[0] = static_cast<char>('0' + millionths);
  return text;
}

}  // namespace

void write_segments(output_file& out, const genome& source, std::span<const hmm::segment> segments,
                    std::span<const std::string> columns) {
  for (const hmm::segment& each : segments)
    write_bed(out, source.records[each.record].name, each.start, each.end, columns[each.label]);
}

void write_posteriors(output_file& out, const genome& source,
                      std::span<const hmm::segment> segments,
                      std::span<const std::string> columns) {
  std::string joined;
  for (const hmm::segment& each : segments) {
    const std::array<char, 8> digits = six_decimals(each.mean_posterior());
    std::string_view rest(digits.data(), digits.size());
    if (!columns.empty()) rest = joined.assign(columns[each.label]).append("\t").append(rest);
    write_bed(out, source.records[each.record].name, each.start, each.end, rest);
  }
}

}  // namespace dnadice::output
