#include "dnadice/output/alignments.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dnadice/output/alignments/placed_alignment.hpp"
#include "dnadice/output/alignments/sam.hpp"
#include "dnadice/output/fasta.hpp"

namespace dnadice::output {
namespace {

double mean_posterior(const align::support& belief) {
  const std::vector<double>& each = belief.columns;
  return each.empty()
             ? 1
             : std::accumulate(each.begin(), each.end(), 0.0) / static_cast<double>(each.size());
}

std::string paf_line(const placed_alignment& at, const align::aligned_pair& result,
                     const align::scores& weights) {
  const align::column_counts counts = count_columns(at.path, at.letters());
  return fmt::format(
      FMT_COMPILE(
          "{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t255\tNM:i:{}\tAS:{}:{}{}\tcg:Z:{}\n"),
      at.query.name, at.query.record_length, at.query_start(), at.query_end(), at.strand(),
      at.target.name, at.target.record_length, at.target_start(), at.target_end(), counts.matches,
      counts.columns(), counts.columns() - counts.matches, weights.denominator == 1 ? 'i' : 'f',
      format_score(at.path.score, weights), optional_tags(result), cigar(at.path, at.letters()));
}

std::string aligned_fasta(const placed_alignment& at, const align::scores& weights) {
  const auto [query, target] = gapped_rows(at.path, at.letters());
  return fasta_record(
             fmt::format("{} {}-{} {} score={}", at.query.name, at.query_start() + 1,
                         at.query_end(), at.strand(), format_score(at.path.score, weights)),
             query) +
         fasta_record(
             fmt::format("{} {}-{} +", at.target.name, at.target_start() + 1, at.target_end()),
             target);
}

std::string text_report(const align::sequence_pair& pair, const align::aligned_pair& result,
                        const align::scores& weights) {
  const placed_alignment at(pair, result);
  const align::column_counts counts = count_columns(at.path, at.letters());
  std::string text = fmt::format(
      "# query {} ({}), target {}\n# score {}: matches {}, mismatches {}, spaces {}, gaps {}\n",
      at.query.name, at.strand(), at.target.name, format_score(at.path.score, weights),
      counts.matches, counts.transitions + counts.transversions, counts.spaces, counts.gaps);
  if (!result.best_count.empty()) text += fmt::format("# best alignments: {}\n", result.best_count);
  std::string tenths;
  if (result.belief) {
    text += fmt::format("# log-likelihood {:.12g}, with this alignment {:.12g}\n",
                        result.belief->log_likelihood, result.belief->log_probability);
    for (const double p : result.belief->columns) tenths += "0123456789*"[std::lround(10 * p)];
  }
  return text + '\n' + alignment_blocks(pair, result, tenths);
}

std::string column_rows(const placed_alignment& at, std::size_t pair,
                        const align::support& belief) {
  std::string text;
  std::size_t index = 0;
  at.path.for_each_column([&](const align::column& here) {
    const std::string query =
        here.kind == grid::deletion
            ? ".\t-"
            : fmt::format("{}\t{}", at.query_at(here.query) + (at.reverse ? 0 : 1),
                          at.letters().query[here.query]);
    const std::string target = here.kind == grid::insertion
                                   ? ".\t-"
                                   : fmt::format("{}\t{}", at.target.start + here.target + 1,
                                                 at.letters().target[here.target]);
    text += fmt::format("{}\t{}\t{}\t{:.6f}\n", pair, query, target, belief.columns[index++]);
  });
  return text;
}

std::string formatted(alignment_format format, const align::scores& weights,
                      const align::sequence_pair& pair, const align::aligned_pair& result) {
  if (format == alignment_format::scores) {
    return fmt::format(FMT_COMPILE("{}\t{}\t{}\t{}\n"), pair.query.name, pair.target.name,
                       result.reverse ? '-' : '+', format_score(result.path.score, weights));
  }
  if (format == alignment_format::text) return text_report(pair, result, weights);
  if (format == alignment_format::sam) return sam_line(pair, result, weights);
  const placed_alignment at(pair, result);
  if (format == alignment_format::fasta) return aligned_fasta(at, weights);
  if (format == alignment_format::columns)
    return column_rows(at, pair.number, result.belief.value());
  return paf_line(at, result, weights);
}

}  // namespace

std::string optional_tags(const align::aligned_pair& result) {
  std::string tags = result.best_count.empty() ? "" : "\tnb:Z:" + result.best_count;
  if (!result.belief) return tags;
  return tags + fmt::format("\tll:f:{:.12g}\tpp:f:{:.6f}", result.belief->log_likelihood,
                            mean_posterior(*result.belief));
}

std::string alignment_header(alignment_format format, align::pair_source& pairs) {
  if (format == alignment_format::sam) return sam_header(pairs);
  if (format == alignment_format::scores) return "query\ttarget\tstrand\tscore\n";
  if (format == alignment_format::columns)
    return "pair\tquery_position\tquery\ttarget_position\ttarget\tposterior\n";
  return {};
}

std::string format_alignments(alignment_format format, const align::scores& weights,
                              std::span<const align::sequence_pair> pairs,
                              std::span<const align::aligned_pair> results) {
  std::string text;
  for (std::size_t k = 0; k < pairs.size(); ++k)
    text += formatted(format, weights, pairs[k], results[k]);
  return text;
}

std::string alignment_blocks(const align::sequence_pair& pair, const align::aligned_pair& result,
                             std::string_view marks) {
  constexpr std::size_t block_columns = 60;
  const placed_alignment at(pair, result);
  const auto [query, target] = gapped_rows(at.path, at.letters());
  const std::size_t digits =
      fmt::formatted_size("{}", std::max(at.query_end(), at.target_end()) + 1);
  const std::string margin(digits + 8, ' ');
  const auto letters_in = [](std::string_view row) {
    return row.size() - std::ranges::count(row, '-');
  };
  const auto under = [&](const std::string& line) {
    const std::string whole = margin + line;
    return whole.substr(0, whole.find_last_not_of(' ') + 1) + '\n';
  };
  std::string text;
  std::size_t i = at.path.query_start;
  std::uint64_t j = at.target_start();
  for (std::size_t first = 0; first < query.size(); first += block_columns) {
    const std::string upper = query.substr(first, block_columns);
    const std::string lower = target.substr(first, block_columns);
    std::string links(upper.size(), ' ');
    for (std::size_t k = 0; k < links.size(); ++k) {
      const bool same =
          align::substitution_of(align::code_of(upper[k]), align::code_of(lower[k])) ==
          align::substitution::match;
      if (upper[k] != '-' && lower[k] != '-') links[k] = same ? '|' : '.';
    }
    text += fmt::format("query  {:>{}} {} {}\n", at.query_at(i) + (at.reverse ? 0 : 1), digits,
                        upper, at.query_at(i + letters_in(upper)) + (at.reverse ? 1 : 0));
    text += under(links);
    text += fmt::format("target {:>{}} {} {}\n", j + 1, digits, lower, j + letters_in(lower));
    if (!marks.empty()) text += under(std::string(marks.substr(first, block_columns)));
    text += '\n';
    i += letters_in(upper);
    j += letters_in(lower);
  }
  return text;
}

}  // namespace dnadice::output
