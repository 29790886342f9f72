#include "dnadice/output/segments.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "dnadice/output/bed.hpp"

namespace dnadice::output {
namespace {

/// A probability to six decimals. A track has one for every base, which is too many for fmt.
std::array<char, 8> six_decimals(double probability) {
  std::array<char, 8> text{};
  // The added million keeps the leading zeros.
  std::to_chars(&text[1], text.end(),
                1'000'000 + static_cast<std::uint32_t>(probability * 2e6 + 1) / 2);
  text[0] = static_cast<char>(text[1] - 1);
  text[1] = '.';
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

void write_ranked_paths(output_file& out, const genome& source,
                        std::span<const hmm::ranked_path> paths,
                        std::span<const std::string> labels) {
  std::vector<std::string> ranks;
  std::vector<std::pair<const hmm::segment*, std::size_t>> lines;
  for (const hmm::ranked_path& path : paths) {
    for (const hmm::segment& each : path.segments) lines.emplace_back(&each, ranks.size());
    ranks.push_back(fmt::format("\t{}\t{}", path.rank, path.log_probability));
  }
  // Regions of one record come in order and do not overlap, so their lines stay sorted.
  std::ranges::stable_sort(
      lines, {}, [](const auto& line) { return std::pair(line.first->record, line.first->start); });
  for (const auto& [each, path] : lines) {
    write_bed(out, source.records[each->record].name, each->start, each->end,
              labels[each->label] + ranks[path]);
  }
}

}  // namespace dnadice::output
