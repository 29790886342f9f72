#include "dnadice/output/alignments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "dnadice/output/fasta.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::output {
namespace {

/// An alignment in its records' coordinates, which count on the forward strand from 0.
class placed_alignment {
 public:
  placed_alignment(const align::sequence_pair& pair, const align::aligned_pair& result)
      : query(pair.query),
        target(pair.target),
        path(result.path),
        reverse(result.reverse),
        complement_(reverse ? align::reverse_complement(query.letters) : std::string()) {}

  const align::sequence& query;
  const align::sequence& target;
  const align::alignment& path;
  bool reverse;

  align::letter_pair letters() const {
    return {reverse ? complement_ : query.letters, target.letters};
  }
  /// Of the point with `before` letters of the aligned strand before it.
  std::uint64_t query_at(std::size_t before) const {
    return query.start + (reverse ? query.letters.size() - before : before);
  }
  std::uint64_t query_start() const {
    return query_at(reverse ? path.query_end() : path.query_start);
  }
  std::uint64_t query_end() const {
    return query_at(reverse ? path.query_start : path.query_end());
  }
  std::uint64_t target_start() const { return target.start + path.target_start; }
  std::uint64_t target_end() const { return target.start + path.target_end(); }
  char strand() const { return reverse ? '-' : '+'; }

 private:
  std::string complement_;
};

double mean_posterior(const align::support& belief) {
  const std::vector<double>& each = belief.columns;
  return each.empty()
             ? 1
             : std::accumulate(each.begin(), each.end(), 0.0) / static_cast<double>(each.size());
}

std::string optional_tags(const align::aligned_pair& result) {
  std::string tags = result.best_count.empty() ? "" : "\tnb:Z:" + result.best_count;
  if (!result.belief) return tags;
  return tags + fmt::format("\tll:f:{:.12g}\tpp:f:{:.6f}", result.belief->log_likelihood,
                            mean_posterior(*result.belief));
}

std::string paf_line(const placed_alignment& at, const align::aligned_pair& result) {
  const align::column_counts counts = count_columns(at.path, at.letters());
  return fmt::format(
      "{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t255\tNM:i:{}\tAS:i:{}{}\tcg:Z:{}\n",
      at.query.name, at.query.record_length, at.query_start(), at.query_end(), at.strand(),
      at.target.name, at.target.record_length, at.target_start(), at.target_end(), counts.matches,
      counts.columns(), counts.columns() - counts.matches, at.path.score, optional_tags(result),
      cigar(at.path, at.letters()));
}

std::string sam_cigar(const placed_alignment& at) {
  const auto clip = [](std::uint64_t length, char kind) {
    return length > 0 ? fmt::format("{}{}", length, kind) : "";
  };
  std::array unread{at.query.start,
                    at.query.record_length - at.query.start - at.query.letters.size()};
  if (at.reverse) std::swap(unread[0], unread[1]);
  return clip(unread[0], 'H') + clip(at.path.query_start, 'S') + cigar(at.path, at.letters()) +
         clip(at.query.letters.size() - at.path.query_end(), 'S') + clip(unread[1], 'H');
}

std::string sam_line(const placed_alignment& at, const align::aligned_pair& result) {
  constexpr std::size_t longest_query_name = 254;
  const std::string_view name = at.query.name.empty() ? std::string_view("*") : at.query.name;
  if (name.size() > longest_query_name || name.starts_with('@'))
    throw error("SAM does not allow the query name '{:.60}'; rename it or write PAF", name);
  const auto or_star = [](std::string_view letters) { return letters.empty() ? "*" : letters; };
  // SAM's integers have 32 bits.
  const bool fits = at.path.score >= INT32_MIN && at.path.score <= INT32_MAX;
  const std::string tags =
      fmt::format("{}:{}{}", fits ? "AS:i" : "as:Z", at.path.score, optional_tags(result));
  if (at.target_start() == at.target_end() || at.query.letters.empty())
    return fmt::format("{}\t4\t*\t0\t0\t*\t*\t0\t0\t{}\t*\t{}\n", name, or_star(at.query.letters),
                       tags);
  const align::column_counts counts = count_columns(at.path, at.letters());
  return fmt::format("{}\t{}\t{}\t{}\t255\t{}\t*\t0\t0\t{}\t*\tNM:i:{}\t{}\n", name,
                     at.reverse ? 16 : 0, at.target.name, at.target_start() + 1, sam_cigar(at),
                     at.letters().query, counts.columns() - counts.matches, tags);
}

void write_sam_header(output_file& out, const align::pair_list& pairs) {
  out.write("@HD\tVN:1.6\tSO:unsorted\n");
  std::unordered_map<std::string, std::uint64_t> lengths;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const align::sequence target = pairs.target_of(k);
    if (target.record_length == 0) continue;
    if (target.name.empty() || target.name.starts_with('*') || target.name.starts_with('='))
      throw error("SAM does not allow the target name '{:.60}'; rename it or write PAF",
                  target.name);
    const auto [known, added] = lengths.emplace(target.name, target.record_length);
    if (added) out.print("@SQ\tSN:{}\tLN:{}\n", target.name, target.record_length);
    if (known->second != target.record_length)
      throw error("two different targets are named '{}'; for SAM, give each its own name",
                  target.name);
  }
  out.write("@PG\tID:dnadice\tPN:dnadice\n");
}

std::string aligned_fasta(const placed_alignment& at) {
  const auto [query, target] = gapped_rows(at.path, at.letters());
  return fasta_record(fmt::format("{} {}-{} {} score={}", at.query.name, at.query_start() + 1,
                                  at.query_end(), at.strand(), at.path.score),
                      query) +
         fasta_record(
             fmt::format("{} {}-{} +", at.target.name, at.target_start() + 1, at.target_end()),
             target);
}

std::string text_report(const align::sequence_pair& pair, const align::aligned_pair& result) {
  const placed_alignment at(pair, result);
  const align::column_counts counts = count_columns(at.path, at.letters());
  std::string text = fmt::format(
      "# query {} ({}), target {}\n# score {}: matches {}, mismatches {}, spaces {}, gaps {}\n",
      at.query.name, at.strand(), at.target.name, at.path.score, counts.matches,
      counts.transitions + counts.transversions, counts.spaces, counts.gaps);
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

std::string formatted(alignment_format format, const align::sequence_pair& pair,
                      const align::aligned_pair& result) {
  if (format == alignment_format::text) return text_report(pair, result);
  const placed_alignment at(pair, result);
  if (format == alignment_format::fasta) return aligned_fasta(at);
  if (format == alignment_format::columns)
    return column_rows(at, pair.number, result.belief.value());
  return format == alignment_format::sam ? sam_line(at, result) : paf_line(at, result);
}

}  // namespace

void write_alignment_header(output_file& out, alignment_format format,
                            const align::pair_list& pairs) {
  if (format == alignment_format::sam) write_sam_header(out, pairs);
  if (format == alignment_format::columns)
    out.write("pair\tquery_position\tquery\ttarget_position\ttarget\tposterior\n");
}

std::string format_alignments(alignment_format format, std::span<const align::sequence_pair> pairs,
                              std::span<const align::aligned_pair> results) {
  std::string text;
  for (std::size_t k = 0; k < pairs.size(); ++k) text += formatted(format, pairs[k], results[k]);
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
