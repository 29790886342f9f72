#include "dnadice/hmm/posterior.hpp"

#include <algorithm>
#include <tuple>

#include "dnadice/hmm/decoding/marginal_stream.hpp"

namespace dnadice::hmm {
namespace {

/// The segments that overlap some letters.
std::span<segment> overlapping(std::span<segment> segments, const contig& letters) {
  const auto before = [&](const segment& each) {
    return std::tie(each.record, each.end) <= std::tie(letters.record, letters.start);
  };
  const auto first = std::ranges::partition_point(segments, before);
  const auto beyond = [&](const segment& each) {
    return each.record != letters.record || each.start >= letters.start + letters.length;
  };
  return {first, std::find_if(first, segments.end(), beyond)};
}

void weigh_one_label(const model& hmm, const genome& source, std::span<segment> segments) {
  const compiled_model compiled(hmm, source, {chain_job::marginals});
  std::vector<std::size_t> blocks = compiled.steps().all_blocks();
  std::erase_if(blocks, [&](std::size_t block) {
    return overlapping(segments, letters_of(compiled.steps(), block)).empty();
  });
  using shares = std::vector<std::pair<segment*, double>>;
  stream_marginals<shares>(
      hmm, compiled, segments.front().label, blocks,
      [&](shares& found, const block_marginals& block) {
        const contig letters = letters_of(compiled.steps(), block.block());
        for (segment& each : overlapping(segments, letters)) {
          const contig part = letters.within(each.start, each.end);
          found.emplace_back(&each, block.marked_before(part.first + part.length) -
                                        block.marked_before(part.first));
        }
      },
      [](const shares& found) {
        for (const auto& [each, mass] : found) each->mass += mass;
      });
}

/// A word whose mass is below the threshold has no letter above it, and the same holds for the
/// complement, so few words need looking into.
void add_likely_runs(std::vector<segment>& runs, const tape& steps, const block_marginals& block,
                     std::size_t label, double threshold) {
  if (block.marked_in_steps(steps[block.block()].steps) <= threshold) return;
  const contig letters = letters_of(steps, block.block());
  const auto add = [&](std::uint64_t first, std::uint64_t length, double mass) {
    const std::uint64_t start = letters.start + first - letters.first;
    extend(runs, {letters.record, start, start + length, label, mass});
  };
  std::size_t step = 0;
  for (const piece& part : steps.pieces(block.block())) {
    for (std::uint64_t first = part.first; first < part.end(); first += part.letters, ++step) {
      double before = block.marked_in_steps(step);
      const double mass = block.marked_in_steps(step + 1) - before;
      if (mass <= threshold) continue;
      if (part.letters - mass < 1 - threshold) {
        add(first, part.letters, mass);
        continue;
      }
      for (std::uint64_t index = first; index < first + part.letters; ++index) {
        const double after = block.marked_before(index + 1);
        if (after - before > threshold) add(index, 1, after - before);
        before = after;
      }
    }
  }
}

}  // namespace

void state_posteriors(const model& hmm, const genome& source, const posterior_sink& sink) {
  const compiled_model compiled(hmm, source,
                                {.job = chain_job::letter_by_letter, .all_states = true});
  using tables = std::vector<std::pair<contig, std::vector<double>>>;
  stream_marginals<tables>(
      hmm, compiled, std::nullopt, compiled.steps().all_blocks(),
      [&](tables& found, const block_marginals& block) {
        const contig letters = letters_of(compiled.steps(), block.block());
        block.states(found.emplace_back(letters, letters.length * hmm.size()).second);
      },
      [&](const tables& found) {
        for (const auto& [letters, rows] : found) sink(letters, rows);
      });
}

void binned_posteriors(const model& hmm, const genome& source, std::size_t label, std::uint64_t bin,
                       const segment_sink& sink) {
  constexpr std::uint64_t smallest_bin_for_words = 8;
  const compiled_model compiled(
      hmm, source,
      {bin < smallest_bin_for_words ? chain_job::letter_by_letter : chain_job::marginals});
  segment_joiner joiner(sink, bin);
  stream_marginals<std::vector<segment>>(
      hmm, compiled, label, compiled.steps().all_blocks(),
      [&](std::vector<segment>& bins, const block_marginals& block) {
        const contig letters = letters_of(compiled.steps(), block.block());
        const std::uint64_t last = letters.start + letters.length;
        double before = 0;
        for (std::uint64_t start = letters.start, edge = start - start % bin; start < last;
             start = edge) {
          edge += std::min(bin, last - edge);
          const double after = block.marked_before(letters.first + edge - letters.start);
          const segment own{letters.record, start, edge, label, after - before};
          start == letters.start ? extend(bins, own, bin) : bins.push_back(own);
          before = after;
        }
      },
      [&](const std::vector<segment>& bins) { joiner.add(bins); });
  joiner.finish();
}

std::vector<segment> likely_runs(const model& hmm, const genome& source, std::size_t label,
                                 double threshold) {
  const compiled_model compiled(hmm, source, {chain_job::marginals});
  std::vector<segment> runs;
  stream_marginals<std::vector<segment>>(
      hmm, compiled, label, compiled.steps().all_blocks(),
      [&](std::vector<segment>& found, const block_marginals& block) {
        add_likely_runs(found, compiled.steps(), block, label, threshold);
      },
      [&](const std::vector<segment>& found) {
        for (const segment& run : found) extend(runs, run);
      });
  return runs;
}

void weigh_segments(const model& hmm, const genome& source, std::span<segment> segments) {
  if (segments.empty()) return;
  for (segment& each : segments) each.mass = 0;
  if (std::ranges::all_of(
          segments, [&](const segment& each) { return each.label == segments.front().label; })) {
    return weigh_one_label(hmm, source, segments);
  }
  const std::vector<std::size_t> labels = hmm.label_of_states();
  state_posteriors(hmm, source, [&](const contig& letters, std::span<const double> rows) {
    for (segment& each : overlapping(segments, letters)) {
      const contig part = letters.within(each.start, each.end);
      for (std::size_t state = 0; state < hmm.size(); ++state) {
        if (labels[state] != each.label) continue;
        double mass = 0;
        for (std::uint64_t t = 0; t < part.length; ++t)
          mass += rows[(part.first - letters.first + t) * hmm.size() + state];
        each.mass += mass;
      }
    }
  });
}

}  // namespace dnadice::hmm
