#include "dnadice/genes/frame_reader.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/genes/open_frames.hpp"
#include "dnadice/genes/roles.hpp"
#include "dnadice/hmm/posterior.hpp"

namespace dnadice::genes {
namespace {

constexpr std::uint64_t shortest_gene = 90;
constexpr std::uint64_t shortest_partial_gene = 60;

/// The columns of the posteriors. The reverse strand's follow the forward strand's.
enum column : std::size_t { codon_end, start_letter };
constexpr std::size_t reverse_columns = 2;
constexpr std::size_t columns = 4;

/// The model takes letters for more independent than they are, and its geometric lengths favour
/// short genes. This is the logistic regression of being annotated on both, over ten genomes.
double calibrated(double posterior, const gene& found) {
  const double p = std::clamp(posterior, 1e-10, 1 - 1e-10);
  const double evidence = std::asinh(std::log(p / (1 - p)) / 10);
  const double shortness = std::log(std::min(1.0, static_cast<double>(found.length()) / 300));
  // The length of a partial gene says nothing. Its slope suits genomes that are cut every 2 kb.
  const bool partial = found.lacks_start || found.lacks_stop;
  const double log_odds = (partial ? 4.2 * evidence : 2.93 * evidence + 2.24 * shortness) - 0.32;
  return 1 / (1 + std::exp(-log_odds));
}

struct possible_start {
  std::uint64_t first;
  bool is_edge;
  double posterior;
};

/// What the posteriors have said of a frame so far.
struct frame_evidence {
  const open_frame* frame;
  std::vector<double> coding;  ///< For each codon, the posterior that it is one of a gene.
  std::vector<possible_start> starts = {};
};

/// Takes the posteriors in the order of the forward strand.
class frame_reader {
 public:
  frame_reader(const genome& source, genetic_code code, double threshold)
      : both_(source),
        frames_(open_frames(both_, code, shortest_partial_gene)),
        threshold_(threshold) {
    std::erase_if(frames_, [](const open_frame& each) {
      return each.length() < shortest_gene && !each.lacks_start && !each.lacks_stop;
    });
    std::ranges::sort(frames_, {}, [&](const open_frame& each) { return each.left(both_); });
  }

  void add(const contig& letters, std::span<const double> rows) {
    const std::uint64_t end = letters.first + letters.length;
    for (; begun_ < frames_.size() && frames_[begun_].left(both_) < end; ++begun_)
      open_.push_back({&frames_[begun_], std::vector<double>(frames_[begun_].length() / 3)});
    for (frame_evidence& each : open_) gather(each, letters, rows);
    std::erase_if(open_, [&](frame_evidence& each) {
      const bool ended = each.frame->left(both_) + each.frame->length() <= end;
      if (ended) call(each);
      return ended;
    });
  }

  std::vector<gene> found;

 private:
  void gather(frame_evidence& evidence, const contig& letters, std::span<const double> rows) const {
    constexpr double least_start = 1e-3;
    const open_frame& frame = *evidence.frame;
    const std::uint64_t first =
        frame.reverse ? both_.mirrored(letters.first + letters.length) : letters.first;
    const std::uint64_t end = std::min(frame.end, first + letters.length);
    const auto posterior = [&](std::uint64_t at, column wanted) {
      return frame.reverse
                 ? rows[(letters.length - 1 - (at - first)) * columns + reverse_columns + wanted]
                 : rows[(at - first) * columns + wanted];
    };
    const auto first_at = [&](std::uint64_t place) {
      const std::uint64_t at = frame.first + place;
      return at >= first ? at : at + (first - at + 2) / 3 * 3;
    };
    for (std::uint64_t at = first_at(2), k = (at - frame.first) / 3; at < end; at += 3, ++k)
      evidence.coding[k] = posterior(at, codon_end);
    for (std::uint64_t at = first_at(0); at < end; at += 3) {
      if (const double p = posterior(at, start_letter); p > least_start)
        evidence.starts.push_back({at, false, p});
    }
  }

  /// A path may start a gene again within itself, so the first start that is more likely than not
  /// goes before any later one.
  static const possible_start* choose_start(frame_evidence& evidence, double coding) {
    if (evidence.frame->lacks_start)
      evidence.starts.push_back({evidence.frame->first, true, evidence.coding[0]});
    std::ranges::sort(evidence.starts, {}, [](const possible_start& each) {
      return std::pair(each.first, each.is_edge);
    });
    const possible_start* best = nullptr;
    for (const possible_start& each : evidence.starts) {
      const bool partial = each.is_edge || evidence.frame->lacks_stop;
      if (evidence.frame->end - each.first < (partial ? shortest_partial_gene : shortest_gene))
        continue;
      if (each.posterior > (best ? best->posterior : 0.02 * coding)) best = &each;
      if (each.posterior > coding / 2) break;
    }
    return best;
  }

  void call(frame_evidence& evidence) {
    const double coding = std::ranges::max(evidence.coding);
    const possible_start* start = coding < 0.01 ? nullptr : choose_start(evidence, coding);
    if (start == nullptr) return;
    const open_frame& frame = *evidence.frame;
    // A path may leave a gene early, for the next one that overlaps it, but not in its first half.
    const auto second_half = std::span(evidence.coding).last((frame.end - start->first) / 6);
    const contig& chain = both_[false].contigs[frame.contig];
    const std::uint64_t left =
        chain.start + (frame.reverse ? frame.left(both_) : start->first) - chain.first;
    gene called{chain.record,
                left,
                left + (frame.end - start->first),
                frame.reverse ? '-' : '+',
                start->is_edge,
                frame.lacks_stop};
    called.confidence = calibrated(std::ranges::max(second_half), called);
    called.start_confidence = std::min(1.0, start->posterior / coding);
    if (called.confidence >= threshold_) found.push_back(called);
  }

  strands both_;
  std::vector<open_frame> frames_;
  double threshold_;
  std::size_t begun_ = 0;
  std::vector<frame_evidence> open_;
};

}  // namespace

std::vector<gene> read_frames(const hmm::model& hmm, const genome& source, double threshold) {
  std::vector<std::size_t> column_of(hmm.size(), hmm::absent);
  for (const std::size_t i : codon_ends(hmm, '+')) column_of[i] = codon_end;
  for (const std::size_t i : codon_ends(hmm, '-')) column_of[i] = reverse_columns + codon_end;
  column_of[state_named(hmm, "start1")] = start_letter;
  column_of[state_named(hmm, "start1-")] = reverse_columns + start_letter;
  frame_reader reader(source, code_of(hmm), threshold);
  hmm::set_posteriors(
      hmm, source, column_of, columns,
      [&](const contig& letters, std::span<const double> rows) { reader.add(letters, rows); });
  return std::move(reader.found);
}

}  // namespace dnadice::genes
