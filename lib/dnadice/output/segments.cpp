#include "dnadice/output/segments.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>
#include <numbers>
#include <utility>

#include "dnadice/output/bed.hpp"
#include "dnadice/output/gff3.hpp"

namespace dnadice::output {
namespace {

/// Eight characters, with six decimals. A track has one for every base, which is too many for fmt.
void put_probability(char* text, double probability) {
  // The added million keeps the leading zeros.
  std::to_chars(text + 1, text + 8,
                1'000'000 + static_cast<std::uint32_t>(probability * 2e6 + 1) / 2);
  text[0] = static_cast<char>(text[1] - 1);
  text[1] = '.';
}

bool crosses_origin(const genome& source, const hmm::segment& each) {
  const record& own = source.records[each.record];
  return own.circular && each.end > own.start + own.length;
}

/// It keeps the mean posterior of the whole.
hmm::segment part_of(hmm::segment whole, std::uint64_t start, std::uint64_t end) {
  whole.mass = whole.mean_posterior() * static_cast<double>(end - start);
  whole.start = start;
  whole.end = end;
  return whole;
}

std::string in_bits(double nats) { return fmt::format("{:.3f}", nats / std::numbers::ln2); }

}  // namespace

void write_segments(output_file& out, const genome& source, std::span<const hmm::segment> segments,
                    std::span<const std::string> columns) {
  for (const hmm::segment& each : segments)
    write_bed(out, source.records[each.record].name, each.start, each.end, columns[each.label]);
}

segment_writer::segment_writer(output_file& out, segment_format format)
    : out_(out), format_(std::move(format)), wanted_(format_.labels.size(), format_.only.empty()) {
  for (const std::size_t label : format_.only) wanted_.at(label) = true;
  if (format_.gff3) write_gff3_header(out_);
}

void segment_writer::write(const genome& source, std::span<const hmm::segment> segments) {
  const auto wraps = [&](const hmm::segment& each) { return crosses_origin(source, each); };
  if (std::ranges::any_of(segments, wraps))
    return write_sorted(source,
                        std::array{hmm::ranked_path{0, 0, {segments.begin(), segments.end()}}});
  if (!format_.stranded && !format_.confidence && !format_.log_odds && !format_.gff3 &&
      format_.only.empty())
    return write_segments(out_, source, segments, format_.labels);
  for (const hmm::segment& each : segments) write_line(source.records[each.record], each, nullptr);
}

void segment_writer::write(const genome& source, const hmm::decoder& decode) {
  if (std::ranges::none_of(source.records, &record::circular))
    return decode(source, [&](std::span<const hmm::segment> some) { write(source, some); });
  std::vector<hmm::segment> segments;
  decode(source, hmm::append_to(segments));
  write(source, segments);
}

void segment_writer::write_sorted(const genome& source, std::span<const hmm::ranked_path> paths) {
  std::vector<std::pair<hmm::segment, const hmm::ranked_path*>> lines;
  for (const hmm::ranked_path& path : paths) {
    const hmm::ranked_path* ranked = path.rank > 0 ? &path : nullptr;
    for (const hmm::segment& each : path.segments) {
      if (format_.gff3 || !crosses_origin(source, each)) {
        lines.emplace_back(each, ranked);
        continue;
      }
      const std::uint64_t length = source.records[each.record].length;
      lines.emplace_back(part_of(each, each.start, length), ranked);
      lines.emplace_back(part_of(each, 0, each.end - length), ranked);
    }
  }
  std::ranges::stable_sort(
      lines, {}, [](const auto& line) { return std::pair(line.first.record, line.first.start); });
  for (const auto& [each, path] : lines) write_line(source.records[each.record], each, path);
}

void segment_writer::write_line(const record& own, const hmm::segment& each,
                                const hmm::ranked_path* path) {
  if (!wanted_[each.label]) return;
  if (format_.gff3) return write_feature(own, each, path);
  const auto more = std::back_inserter(columns_ = format_.labels[each.label]);
  if (format_.stranded) {
    fmt::format_to(more, "\t{:.0f}\t{}", format_.confidence ? 1000 * each.mean_posterior() : 0,
                   each.strand);
  }
  if (format_.confidence) {
    columns_.append(9, '\t');
    put_probability(&columns_[columns_.size() - 8], each.mean_posterior());
  }
  if (format_.log_odds) fmt::format_to(more, "\t{}", in_bits(each.log_odds));
  if (path != nullptr) fmt::format_to(more, "\t{}\t{}", path->rank, path->log_probability);
  write_bed(out_, own.name, each.start, each.end, columns_);
}

void segment_writer::write_feature(const record& own, const hmm::segment& each,
                                   const hmm::ranked_path* path) {
  // Only on a record that is declared circular may a feature end beyond it.
  if (own.circular && std::exchange(ring_, own.name) != own.name) {
    write_gff3(out_, {own.name,
                      "region",
                      0,
                      own.start + own.length + own.remaining,
                      {},
                      {{"ID", own.name}, {"Is_circular", "true"}}});
  }
  gff3_feature feature{own.name,   "biological_region",
                       each.start, each.end,
                       {},         {{"Name", format_.labels[each.label]}},
                       each.strand};
  if (format_.confidence) feature.score = each.mean_posterior();
  if (format_.log_odds) feature.attributes.emplace_back("log_odds_bits", in_bits(each.log_odds));
  if (path != nullptr) {
    feature.attributes.emplace_back("rank", std::to_string(path->rank));
    feature.attributes.emplace_back("log_probability", fmt::to_string(path->log_probability));
  }
  write_gff3(out_, feature);
}

void write_posterior_header(output_file& out, std::span<const std::string> labels) {
  out.print("#record\tstart\tend\t{}\n", fmt::join(labels, "\t"));
}

void write_posteriors(output_file& out, const genome& source, std::span<const hmm::segment> bins,
                      std::size_t labels) {
  std::string columns;
  for (; !bins.empty(); bins = bins.subspan(labels)) {
    columns.resize(9 * labels - 1, '\t');
    for (std::size_t k = 0; k < labels; ++k)
      put_probability(&columns[9 * k], bins[k].mean_posterior());
    write_bed(out, source.records[bins[0].record].name, bins[0].start, bins[0].end, columns);
  }
}

}  // namespace dnadice::output
