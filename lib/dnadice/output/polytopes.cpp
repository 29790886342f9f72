#include "dnadice/output/polytopes.hpp"

#include <fmt/format.h>

#include "dnadice/output/alignments.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::output {
namespace {

/// Ends each with `separator`, but the last with `after`.
void add_coordinates(std::string& text, const auto& values, std::size_t dimension, char separator,
                     char after) {
  for (std::size_t k = 0; k < dimension; ++k) {
    if (const auto small = static_cast<std::int64_t>(values[k]); small == values[k]) {
      const fmt::format_int digits(small);
      text.append(digits.data(), digits.size());
    } else {
      text += fmt::to_string(values[k]);
    }
    text += k + 1 < dimension ? separator : after;
  }
}

std::string pair_names(const align::sequence_pair* pair) {
  return pair != nullptr ? pair->query.name + '\t' + pair->target.name : ".\t.";
}

/// In the record's coordinates, of letters [start, end) of the sequence or its reverse complement.
std::string interval_fields(const align::sequence& side, std::size_t start, std::size_t end,
                            bool reverse = false) {
  const std::uint64_t first = side.start + (reverse ? side.letters.size() - end : start);
  return fmt::format("{}\t{}", first, first + end - start);
}

/// Calls `add(text, vertex)` for runs of vertices side by side.
std::vector<std::string> texts_of_vertices(const align::alignment_polytope& polytope,
                                           const auto& add) {
  constexpr std::size_t run = 64;
  std::vector<std::string> texts((polytope.size() + run - 1) / run);
  parallel_for(texts.size(), [&](std::size_t piece) {
    for (std::size_t k = piece * run; k < std::min(polytope.size(), (piece + 1) * run); ++k)
      add(texts[piece], polytope[k]);
    texts[piece].shrink_to_fit();
  });
  return texts;
}

}  // namespace

std::string_view polytope_tables::strand_field(bool reverse) const {
  if (!has_strand_) return "";
  return reverse ? "\t-" : "\t+";
}

std::string polytope_tables::vertex_names() const {
  const std::vector<std::string> names = counts_.names();
  return fmt::format("pair\t{}\tw_{}\tshare\tcone", fmt::join(names, "\t"),
                     fmt::join(names, "\tw_"));
}

void polytope_tables::add_vertex_fields(std::string& text, const align::sequence_pair* pair,
                                        const align::vertex& shown) const {
  const std::size_t d = counts_.dimension();
  text += pair != nullptr ? std::to_string(pair->number) + '\t' : "all\t";
  add_coordinates(text, counts_.counted(shown.cone.vertex), d, '\t', '\t');
  add_coordinates(text, shown.weights, d, '\t', '\t');
  text += fmt::format("{:.9g}\t", shown.share);
  for (const geometry::vector& ray : shown.cone.rays) add_coordinates(text, ray, d, ',', ';');
  if (!shown.cone.rays.empty()) text.pop_back();
  text += '\t';
}

std::string polytope_tables::alignment_fields(const align::sequence_pair& pair,
                                              const align::vertex& shown) const {
  const align::alignment path = align::alignment_at(shown, pair.letters(), counts_);
  const std::string query =
      shown.reverse ? align::reverse_complement(pair.query.letters) : pair.query.letters;
  const std::string columns = cigar(path, {query, pair.target.letters});
  if (counts_.ends == align::mode::global) return '\t' + columns;
  return fmt::format("\t{}\t{}\t{}",
                     interval_fields(pair.query, path.query_start, path.query_end(), shown.reverse),
                     interval_fields(pair.target, path.target_start, path.target_end()),
                     columns.empty() ? "*" : columns);
}

std::string polytope_tables::vertex_header(bool with_alignments) const {
  std::string text = fmt::format("{}\tquery\ttarget{}", vertex_names(), strand_name());
  if (with_alignments && counts_.ends != align::mode::global)
    text += "\tquery_start\tquery_end\ttarget_start\ttarget_end";
  return text + (with_alignments ? "\tcigar\n" : "\n");
}

std::vector<std::string> polytope_tables::vertex_rows(const align::sequence_pair* pair,
                                                      const align::alignment_polytope& polytope,
                                                      bool with_alignments) const {
  const std::string names = pair_names(pair);
  return texts_of_vertices(polytope, [&](std::string& text, const align::vertex& shown) {
    add_vertex_fields(text, pair, shown);
    text += names;
    text += pair == nullptr && has_strand_ ? "\t." : strand_field(shown.reverse);
    if (with_alignments && pair != nullptr) text += alignment_fields(*pair, shown);
    text += '\n';
  });
}

std::string polytope_tables::text_heading(const align::sequence_pair& pair) {
  return fmt::format(
      "# pair {}: query {}, target {}; * marks the columns of every best alignment\n", pair.number,
      pair.query.name, pair.target.name);
}

std::string polytope_tables::vertex_text(const align::sequence_pair& pair,
                                         const align::vertex& shown,
                                         const align::stable_columns& stable) const {
  const std::size_t d = counts_.dimension();
  const align::alignment path = align::alignment_at(shown, pair.letters(), counts_);
  std::string marks;
  path.for_each_column([&](const align::column& at) { marks += stable.contains(at) ? '*' : ' '; });
  std::string text = fmt::format("# {} = ", fmt::join(counts_.names(), ","));
  add_coordinates(text, counts_.counted(shown.cone.vertex), d, ',', ':');
  text += " best at costs ";
  add_coordinates(text, shown.weights, d, ',', ',');
  text += fmt::format(" and in {:.3g}% of the range{}\n\n", 100 * shown.share,
                      shown.reverse ? ", on the reverse strand" : "");
  return text + alignment_blocks(pair, {path, shown.reverse}, marks);
}

std::vector<std::string> polytope_tables::polytope_text(const align::sequence_pair& pair,
                                                        const align::alignment_polytope& polytope,
                                                        const align::stable_columns& stable) const {
  std::vector<std::string> texts =
      texts_of_vertices(polytope, [&](std::string& text, const align::vertex& shown) {
        text += vertex_text(pair, shown, stable);
      });
  texts.insert(texts.begin(), text_heading(pair));
  return texts;
}

std::string polytope_tables::stable_header() const {
  return fmt::format(
      "pair\tkind\tlength\tquery\tquery_start\tquery_end\ttarget\ttarget_start\ttarget_end{}\n",
      strand_name());
}

std::string polytope_tables::stable_rows(const align::sequence_pair& pair,
                                         const align::stable_columns& stable) const {
  constexpr grid::by_state<std::string_view> kinds{"paired", "insertion", "deletion"};
  std::string text;
  for (const align::stable_columns::stretch& each : stable.stretches()) {
    const auto interval = [&](const align::sequence& side, std::size_t first, grid::state absent,
                              bool reverse) {
      if (each.first.kind == absent) return side.name + "\t.\t.";
      return side.name + '\t' + interval_fields(side, first, first + each.length, reverse);
    };
    text += fmt::format("{}\t{}\t{}\t{}\t{}{}\n", pair.number, kinds[each.first.kind], each.length,
                        interval(pair.query, each.first.query, grid::deletion, stable.reverse()),
                        interval(pair.target, each.first.target, grid::insertion, false),
                        strand_field(stable.reverse()));
  }
  return text;
}

std::string polytope_tables::optimality_header() const {
  return vertex_names() + "\tbest\texcess\tquery\ttarget\n";
}

std::string polytope_tables::optimality_row(const align::sequence_pair* pair,
                                            const align::optimality& judged) const {
  constexpr std::array<std::string_view, 3> ranks{"only", "tied", "never"};
  std::string text;
  add_vertex_fields(text, pair, judged.nearest);
  return text +
         fmt::format("{}\t{:.9g}\t{}\n", ranks[judged.best], judged.excess, pair_names(pair));
}

std::string polytope_tables::sensitivity_header() const {
  return fmt::format("pair\t{}\tscore\tvalue\tlowest\thighest\tquery\ttarget{}\n",
                     fmt::join(counts_.names(), "\t"), strand_name());
}

std::string polytope_tables::sensitivity_rows(const align::sequence_pair& pair,
                                              const align::sensitivity& found) const {
  std::string counts;
  add_coordinates(counts, counts_.counted(found.counts), counts_.dimension(), '\t', '\t');
  std::string text;
  for (const align::score_interval& each : found.intervals) {
    text += fmt::format("{}\t{}{}\t{}\t{:.9g}\t{:.9g}\t{}{}\n", pair.number, counts, each.name,
                        each.value, each.lowest, each.highest, pair_names(&pair),
                        strand_field(found.reverse));
  }
  return text;
}

}  // namespace dnadice::output
