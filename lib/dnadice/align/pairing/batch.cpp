#include "dnadice/align/batch.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>

#include "dnadice/align/aligner.hpp"
#include "dnadice/align/pair_hmm/pair_expectation.hpp"
#include "dnadice/align/pairing/other_strand.hpp"
#include "dnadice/align/ties.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::align {
namespace {

/// `tried` holds the letters of all `pairs` on one strand, and perhaps then on the other.
std::vector<aligned_pair> align_as_given(std::span<const letter_pair> tried,
                                         std::span<const sequence_pair> pairs,
                                         const request& wanted) {
  std::vector<aligned_pair> results(tried.size());
  if (wanted.model) {
    parallel_for(tried.size(), [&](std::size_t k) {
      decoded_pair decoded = decode(*wanted.model, tried[k], wanted.method,
                                    random_numbers(wanted.seed, pairs[k % pairs.size()].number));
      results[k] = {.path = std::move(decoded.path), .belief = std::move(decoded.belief)};
    });
  } else if (wanted.scores_only) {
    const std::vector<std::int64_t> found = best_scores(tried, wanted.rules);
    for (std::size_t k = 0; k < tried.size(); ++k) results[k].path.score = found[k];
  } else {
    std::vector<alignment> paths = best_alignments(tried, wanted.rules);
    for (std::size_t k = 0; k < tried.size(); ++k) results[k].path = std::move(paths[k]);
  }
  return results;
}

bool beats(const aligned_pair& a, const aligned_pair& b) {
  return a.belief && b.belief ? a.belief->log_likelihood > b.belief->log_likelihood
                              : a.path.score > b.path.score;
}

/// Is shown every pair in order, with its score, and aligns the best of each query in full.
class best_targets {
 public:
  best_targets(const request& wanted, const result_task& use) : wanted_(wanted), use_(use) {}

  void consider(const sequence_pair& pair, std::int64_t score) {
    if (pair.rank == 0) close_query();
    if (kept_.size() == wanted_.best) {
      if (score <= kept_.rbegin()->first) return;
      kept_.erase(std::prev(kept_.end()));
    }
    kept_.emplace(score, pair);
  }

  void finish() {
    close_query();
    align_chosen();
  }

 private:
  void close_query() {
    constexpr std::size_t enough_letters = 1 << 20;
    std::size_t rank = 0;
    for (auto& [score, pair] : kept_) {
      pair.rank = rank++;
      letters_ += pair.query.letters.size() + pair.target.letters.size();
      chosen_.push_back(std::move(pair));
    }
    kept_.clear();
    if (letters_ >= enough_letters) align_chosen();
  }

  void align_chosen() {
    if (!chosen_.empty()) use_(chosen_, align_pairs(chosen_, wanted_))();
    chosen_.clear();
    letters_ = 0;
  }

  const request& wanted_;
  const result_task& use_;
  std::multimap<std::int64_t, sequence_pair, std::greater<>> kept_;
  std::vector<sequence_pair> chosen_;
  std::size_t letters_ = 0;
};

}  // namespace

std::vector<aligned_pair> align_pairs(std::span<const sequence_pair> pairs, const request& wanted) {
  const std::size_t count = pairs.size();
  std::vector<letter_pair> tried;
  for (const sequence_pair& pair : pairs) {
    check_cells(pair, wanted.model ? most_model_cells : most_scored_cells);
    if (wanted.strands != strand::reverse) tried.push_back(pair.letters());
  }
  std::vector<std::string> complements(wanted.strands == strand::forward ? 0 : count);
  for (std::size_t k = 0, made = 0; k < complements.size(); ++k) {
    if (k == 0 || pairs[k].query.letters != pairs[made].query.letters)
      complements[made = k] = reverse_complement(pairs[k].query.letters);
    tried.push_back({complements[made], pairs[k].target.letters});
  }
  std::vector<aligned_pair> results = align_as_given(tried, pairs, wanted);
  for (std::size_t k = 0; k < count; ++k) {
    const bool turns = wanted.strands == strand::both && beats(results[count + k], results[k]);
    if (turns) {
      results[k] = std::move(results[count + k]);
      tried[k] = tried[count + k];
    }
    results[k].reverse = turns || wanted.strands == strand::reverse;
    const std::optional<support>& belief = results[k].belief;
    if (belief && !std::isfinite(belief->log_likelihood)) report_impossible(pairs[k]);
  }
  results.resize(count);
  parallel_for(wanted.count ? count : 0, [&](std::size_t k) {
    results[k].best_count = count_best_alignments(tried[k], wanted.rules);
  });
  return results;
}

std::optional<overlooked_strand> align_all(const pair_source& pairs, const request& wanted,
                                           const result_task& use) {
  request first_pass = wanted;
  if (wanted.best > 0) {
    first_pass.scores_only = true;
    first_pass.count = false;
  }
  best_targets best(wanted, use);
  std::optional<overlooked_strand> overlooked;
  std::atomic<bool> looking = wanted.checks_reverse && wanted.strands == strand::forward;
  pairs.batches_in_order([&](std::span<const sequence_pair> batch) -> std::function<void()> {
    std::vector<aligned_pair> results = align_pairs(batch, first_pass);
    auto found = looking ? find_overlooked_strand(batch, results, wanted.rules) : std::nullopt;
    std::function<void()> rest =
        wanted.best == 0
            ? use(batch, results)
            : [&best, held = std::vector(batch.begin(), batch.end()), scored = std::move(results)] {
                for (std::size_t k = 0; k < held.size(); ++k)
                  best.consider(held[k], scored[k].path.score);
              };
    return [&, found = std::move(found), rest = std::move(rest), done = batch.back().number] {
      if (found && looking.exchange(false)) overlooked = found;
      rest();
      report_progress(fmt::format("{} pairs aligned", done));
    };
  });
  best.finish();
  return overlooked;
}

}  // namespace dnadice::align
