#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>

#include "dnadice/hmm/decoding/column_sum.hpp"
#include "dnadice/hmm/decoding/rings.hpp"
#include "dnadice/hmm/decoding/schedules/word_marginals.hpp"
#include "dnadice/hmm/decoding/tags.hpp"
#include "dnadice/hmm/posterior.hpp"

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

/// Marks some tags, each of which costs a product for each word.
class word_weigher {
 public:
  static bool suits(const model& hmm, const genome& source, std::size_t marked_tags) {
    return marked_tags <= word_marginals::most_marks &&
           word_model::suits(hmm, {&source, chain_job::marginals});
  }

  word_weigher(const model& hmm, const genome& source, const tags& all,
               const std::vector<std::size_t>& marked)
      : all_(all), marked_(marked), passes_(hmm, {&source, chain_job::marginals}, marks()) {}

  void weigh(std::span<segment> segments) {
    std::vector<std::size_t> blocks = passes_.steps().all_blocks();
    std::erase_if(blocks, [&](std::size_t block) {
      return overlapping(segments, passes_.letters(block)).empty();
    });
    using shares = std::vector<std::pair<segment*, double>>;
    passes_.stream<shares>(
        blocks,
        [&](shares& found, const block_marginals& block) {
          const contig letters = passes_.letters(block.block());
          for (segment& each : overlapping(segments, letters)) {
            const contig part = letters.within(each.start, each.end);
            for (std::size_t mark = 0; mark < marked_.size(); ++mark) {
              if (!all_.counts_for(marked_[mark], each)) continue;
              found.emplace_back(&each, block.marked_before(part.first + part.length, mark) -
                                            block.marked_before(part.first, mark));
            }
          }
        },
        [](const shares& found) {
          for (const auto& [each, mass] : found) each->mass += mass;
        });
  }

 private:
  std::vector<std::vector<bool>> marks() const {
    std::vector<std::vector<bool>> result(marked_.size());
    for (std::size_t mark = 0; mark < marked_.size(); ++mark) {
      for (const std::size_t tag : all_.of_states) result[mark].push_back(tag == marked_[mark]);
    }
    return result;
  }

  const tags& all_;
  std::vector<std::size_t> marked_;
  word_marginals passes_;
};

void weigh_on_lines(const model& hmm, const genome& source, std::span<segment> segments) {
  const tags all(hmm);
  std::vector<bool> occurs(hmm.labels().size());
  for (const segment& each : segments) occurs.at(each.label) = true;
  std::vector<std::size_t> marked;
  std::vector<std::size_t> column_of(all.size(), absent);
  std::vector<std::vector<std::size_t>> tags_of(occurs.size());
  for (std::size_t tag = 0; tag < all.size(); ++tag) {
    if (!occurs[all.kinds[tag].label]) continue;
    column_of[tag] = marked.size();
    marked.push_back(tag);
    tags_of[all.kinds[tag].label].push_back(tag);
  }
  if (word_weigher::suits(hmm, source, marked.size()))
    return word_weigher(hmm, source, all, marked).weigh(segments);
  std::vector<std::size_t> sets(hmm.size());
  std::ranges::transform(all.of_states, sets.begin(), [&](std::size_t tag) {
    return tag == tags::none ? absent : column_of[tag];
  });
  set_posteriors(hmm, source, sets, marked.size(), [&](const contig& letters, auto rows) {
    for (segment& each : overlapping(segments, letters)) {
      for (const std::size_t tag : tags_of[each.label]) {
        if (all.counts_for(tag, each)) each.mass += column_sum(letters, rows, column_of[tag], each);
      }
    }
  });
}

}  // namespace

void weigh_segments(const model& hmm, const genome& source, std::span<segment> segments) {
  if (segments.empty()) return;
  for (segment& each : segments) each.mass = 0;
  annotate_with_rings(hmm, source, segments,
                      [&](const genome& lines) { weigh_on_lines(hmm, lines, segments); });
}

void decode_with_mass(const model& hmm, const genome& source, const decoder& decode,
                      const segment_sink& sink) {
  constexpr std::size_t most_held = 1 << 17;
  const tags all(hmm);
  const bool in_batches = !has_rings(hmm, source) && word_weigher::suits(hmm, source, all.size());
  std::optional<word_weigher> weigher;
  std::vector<segment> held;
  const auto flush = [&] {
    weigher ? weigher->weigh(held) : weigh_segments(hmm, source, held);
    sink(held);
    held.clear();
  };
  decode(source, [&](std::span<const segment> batch) {
    for (const segment& each : batch) {
      held.emplace_back(each).mass = 0;
      if (!in_batches || held.size() < most_held) continue;
      if (!weigher) {
        std::vector<std::size_t> marked(all.size());
        std::iota(marked.begin(), marked.end(), 0);
        weigher.emplace(hmm, source, all, marked);
      }
      flush();
    }
  });
  flush();
}

}  // namespace dnadice::hmm
