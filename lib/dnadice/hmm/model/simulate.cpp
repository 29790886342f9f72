#include "dnadice/hmm/simulate.hpp"

#include <cmath>

#include "dnadice/hmm/decoding/other_paths.hpp"
#include "dnadice/hmm/describe.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/sequence/alphabet.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

/// Draws the letters of a path, visit by visit.
class emitter {
 public:
  emitter(const model& hmm, random_numbers& random,
          const std::function<void(std::string_view)>& letters, const segment_sink& path)
      : hmm_(hmm),
        labels_(hmm.label_of_states()),
        random_(random),
        letters_(letters),
        path_(path) {}

  std::uint64_t position() const { return position_; }

  void visit(std::size_t state, std::uint64_t length) {
    const segment run{0, position_, position_ + length, labels_[state]};
    path_.add({&run, 1});
    const double* rows = &hmm_.probabilities[hmm_.emit_at(state, 0)];
    const std::size_t mask = hmm_.contexts() - 1;
    for (; position_ < run.end; ++position_) {
      // The mean of the rows that fit a partial context is a row for random earlier letters.
      const std::size_t unknown = position_ < hmm_.order
                                      ? static_cast<std::size_t>(random_.uniform() * 1024)
                                            << (2 * position_)
                                      : 0;
      const std::size_t base = random_.pick({rows + 4 * ((context_ | unknown) & mask), 4});
      context_ = context_ << 2 | base;
      text_ += "ACGT"[base];
      if (text_.size() == 1 << 16) flush();
    }
  }

  void finish() {
    flush();
    path_.finish();
  }

 private:
  void flush() {
    letters_(text_);
    text_.clear();
  }

  const model& hmm_;
  std::vector<std::size_t> labels_;
  random_numbers& random_;
  const std::function<void(std::string_view)>& letters_;
  segment_joiner path_;
  std::string text_;
  std::uint64_t position_ = 0;
  std::size_t context_ = 0;
};

void walk_forward(const model& hmm, std::uint64_t length, random_numbers& random, emitter& out) {
  std::vector<double> row(hmm.probabilities.begin(), hmm.probabilities.begin() + hmm.size());
  while (out.position() < length) {
    const std::size_t state = random.pick(row);
    if (state == hmm.size()) return;
    const double leaving = std::min(1.0, 1 / mean_length(hmm, state));
    const double stay = leaving > 0
                            ? 1 + std::floor(std::log1p(-random.uniform()) / std::log1p(-leaving))
                            : HUGE_VAL;
    out.visit(state, static_cast<std::uint64_t>(
                         std::min(stay, static_cast<double>(length - out.position()))));
    row.assign(&hmm.probabilities[hmm.next_at(state, 0)],
               &hmm.probabilities[hmm.end_at(state)] + 1);
    row[state] = 0;
  }
}

/// The paths of one length are the posterior of that many unknown letters.
void walk_to_end(model hmm, std::uint64_t length, std::uint64_t seed, emitter& out) {
  constexpr std::uint64_t longest = 20'000'000;
  if (length > longest)
    throw error("a model with 'end' is simulated to a given length of at most {}", longest);
  genome unknown{{{"simulated", 0, length}}, {{0, 0, 0, length}}, {}, {}, {}, {}, {}};
  std::fill_n(unknown.bases.extend(length), (length + 3) / 4, 0);
  for (std::uint64_t index = 0; index < length; ++index)
    unknown.ambiguous.push_back({index, any_base});
  if (std::isinf(viterbi_scores(hmm, unknown)[0]))
    throw error("no path of the model ends after {} letters", length);
  for (state& each : hmm.states) each.label = each.name;
  decode_sample(hmm, unknown, seed, [&](std::span<const segment> runs) {
    for (const segment& run : runs) out.visit(run.label, run.length());
  });
}

/// Whether a path can come to a state from which none ends.
bool may_never_end(const model& hmm) {
  std::vector<bool> reached(hmm.size());
  std::vector<bool> ends(hmm.size());
  for (std::size_t round = 0; round < hmm.size(); ++round) {
    for (std::size_t i = 0; i < hmm.size(); ++i) {
      reached[i] = reached[i] || hmm.start(i) > 0;
      ends[i] = ends[i] || hmm.end(i) > 0;
      for (std::size_t j = 0; j < hmm.size(); ++j) {
        if (hmm.next(i, j) == 0) continue;
        reached[j] = reached[j] || reached[i];
        ends[i] = ends[i] || ends[j];
      }
    }
  }
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    if (reached[i] && !ends[i]) return true;
  }
  return false;
}

}  // namespace

void simulate(const model& hmm, std::optional<std::uint64_t> length, random_numbers& random,
              const std::function<void(std::string_view)>& letters, const segment_sink& path) {
  if (!length && may_never_end(hmm))
    throw usage_error("--length is required, as this model's paths need not end");
  emitter out(hmm, random, letters, path);
  if (length && hmm.has_end) {
    walk_to_end(hmm, *length, static_cast<std::uint64_t>(random.uniform() * 0x1p53), out);
  } else {
    walk_forward(hmm, length.value_or(std::uint64_t{1} << 53), random, out);
  }
  out.finish();
}

void simulate_windows(const model& hmm, std::uint64_t length, std::uint64_t window,
                      random_numbers& random, const std::function<void(std::string_view)>& letters,
                      const segment_sink& path) {
  emitter out(hmm, random, letters, path);
  while (out.position() < length)
    out.visit(random.pick(std::span(hmm.probabilities).first(hmm.size())),
              std::min(window, length - out.position()));
  out.finish();
}

}  // namespace dnadice::hmm
