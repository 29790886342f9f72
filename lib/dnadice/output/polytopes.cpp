#include "dnadice/output/polytopes.hpp"

#include <fmt/format.h>

#include "dnadice/output/alignments.hpp"

namespace dnadice::output {
namespace {

std::string coordinates(const auto& values, std::size_t dimension, std::string_view separator) {
  return fmt::format("{}", fmt::join(values.begin(), values.begin() + dimension, separator));
}

std::string pair_number(const align::sequence_pair* pair) {
  return pair != nullptr ? std::to_string(pair->number) : "all";
}

std::string pair_names(const align::sequence_pair* pair) {
  return pair != nullptr ? pair->query.name + '\t' + pair->target.name : ".\t.";
}

}  // namespace

std::string polytope_tables::vertex_names() const {
  const std::vector<std::string> names = counts_.names();
  return fmt::format("pair\t{}\tw_{}\tshare\tcone", fmt::join(names, "\t"),
                     fmt::join(names, "\tw_"));
}

std::string polytope_tables::vertex_fields(const align::sequence_pair* pair,
                                           const align::vertex& shown) const {
  const std::size_t d = counts_.dimension();
  std::vector<std::string> rays;
  rays.reserve(shown.cone.rays.size());
  for (const geometry::vector& ray : shown.cone.rays) rays.push_back(coordinates(ray, d, ","));
  return fmt::format("{}\t{}\t{}\t{:.9g}\t{}", pair_number(pair),
                     coordinates(shown.cone.vertex, d, "\t"), coordinates(shown.weights, d, "\t"),
                     shown.share, fmt::join(rays, ";"));
}

std::string polytope_tables::vertex_header(bool with_alignments) const {
  return vertex_names() + (with_alignments ? "\tquery\ttarget\tcigar\n" : "\tquery\ttarget\n");
}

std::string polytope_tables::vertex_rows(const align::sequence_pair* pair,
                                         const align::pair_survey& found) const {
  std::string text;
  for (std::size_t k = 0; k < found.vertices.size(); ++k) {
    text += vertex_fields(pair, found.vertices[k]) + '\t' + pair_names(pair);
    if (!found.alignments.empty() && pair != nullptr)
      text += '\t' + cigar(found.alignments[k], pair->letters());
    text += '\n';
  }
  return text;
}

std::string polytope_tables::vertex_text(const align::sequence_pair& pair,
                                         const align::pair_survey& found) const {
  const std::size_t d = counts_.dimension();
  std::string text =
      fmt::format("# pair {}: query {}, target {}; * marks the columns of every best alignment\n",
                  pair.number, pair.query.name, pair.target.name);
  for (std::size_t k = 0; k < found.vertices.size(); ++k) {
    const align::vertex& shown = found.vertices[k];
    std::string marks;
    found.alignments.at(k).for_each_column(
        [&](const align::column& at) { marks += found.stable.value().contains(at) ? '*' : ' '; });
    text += fmt::format("# {} = {}: best at costs {}, and in {:.3g}% of the range\n\n",
                        fmt::join(counts_.names(), ","), coordinates(shown.cone.vertex, d, ","),
                        coordinates(shown.weights, d, ","), 100 * shown.share);
    text += alignment_blocks(pair, {found.alignments[k]}, marks);
  }
  return text;
}

std::string polytope_tables::stable_header() {
  return "pair\tkind\tlength\tquery\tquery_start\tquery_end\ttarget\ttarget_start\ttarget_end\n";
}

std::string polytope_tables::stable_rows(const align::sequence_pair& pair,
                                         const align::stable_columns& stable) {
  constexpr grid::by_state<std::string_view> kinds{"paired", "insertion", "deletion"};
  std::string text;
  for (const align::stable_columns::stretch& each : stable.stretches()) {
    const auto interval = [&](const align::sequence& side, std::size_t first, grid::state absent) {
      if (each.first.kind == absent) return side.name + "\t.\t.";
      return fmt::format("{}\t{}\t{}", side.name, side.start + first,
                         side.start + first + each.length);
    };
    text += fmt::format("{}\t{}\t{}\t{}\t{}\n", pair.number, kinds[each.first.kind], each.length,
                        interval(pair.query, each.first.query, grid::deletion),
                        interval(pair.target, each.first.target, grid::insertion));
  }
  return text;
}

std::string polytope_tables::verdict_header() const {
  return vertex_names() + "\tbest\texcess\tquery\ttarget\n";
}

std::string polytope_tables::verdict_row(const align::sequence_pair* pair,
                                         const align::verdict& judged) const {
  constexpr std::array<std::string_view, 3> ranks{"only", "tied", "never"};
  return fmt::format("{}\t{}\t{:.9g}\t{}\n", vertex_fields(pair, judged.nearest),
                     ranks[judged.best], judged.excess, pair_names(pair));
}

std::string polytope_tables::sensitivity_header() const {
  return fmt::format("pair\t{}\tscore\tvalue\tlowest\thighest\tquery\ttarget\n",
                     fmt::join(counts_.names(), "\t"));
}

std::string polytope_tables::sensitivity_rows(const align::sequence_pair& pair,
                                              const align::sensitivity& found) const {
  std::string text;
  for (const align::score_interval& each : found.intervals) {
    text += fmt::format("{}\t{}\t{}\t{}\t{:.9g}\t{:.9g}\t{}\n", pair.number,
                        coordinates(found.counts, counts_.dimension(), "\t"), each.name, each.value,
                        each.lowest, each.highest, pair_names(&pair));
  }
  return text;
}

}  // namespace dnadice::output
