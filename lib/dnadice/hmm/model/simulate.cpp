#include "dnadice/hmm/simulate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "dnadice/hmm/decoding/other_paths.hpp"
#include "dnadice/hmm/model/reachable.hpp"
#include "dnadice/hmm/model/spelling.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/sequence/alphabet.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::hmm {
namespace {

/// Draws the letters of a path, visit by visit.
class emitter {
 public:
  emitter(const model& hmm, random_numbers& random,
          const std::function<void(std::string_view)>& letters, const segment_sink& path)
      : hmm_(hmm), spelling_(hmm.alphabet()), random_(random), letters_(letters), path_(path) {}

  std::uint64_t position() const { return position_; }

  void visit(std::size_t index, std::uint64_t length) {
    const state& own = hmm_.states()[index];
    const segment run{0, position_, position_ + length, hmm_.label_of_states()[index],
                      0, own.strand};
    path_.add({&run, 1});
    position_ = run.end;
    if (own.strand == '-') {
      backwards_.insert(backwards_.end(), length, own.table);
      return;
    }
    draw_backwards();
    const std::size_t rows = rows_of(own.table);
    for (std::uint64_t k = 0; k < length; ++k) put(draw(own.table, rows, before_));
  }

  void finish() {
    draw_backwards();
    letters_(text_);
    path_.finish();
  }

 private:
  /// The letters on one side of the next, the nearest as the lowest digit.
  struct context {
    std::size_t number = 0;
    std::size_t known = 1;  ///< How many contexts have as many letters.
  };

  std::size_t rows_of(std::size_t table) const {
    return spelling_.words(hmm_.tables()[table].order);
  }

  /// Each letter waits for the last, so a division that DNA does not need would set the pace.
  static std::size_t modulo(std::size_t number, std::size_t base) {
    return std::has_single_bit(base) ? number & (base - 1) : number % base;
  }

  std::uint32_t draw(std::size_t table, std::size_t rows, const context& near) {
    std::size_t row = near.number;
    // The mean of the rows that fit a partial context is a row for random further letters.
    if (near.known < rows) {
      const auto choices = static_cast<double>(std::lcm(rows, std::size_t{1024}));
      row += static_cast<std::size_t>(random_.uniform() * choices) * near.known;
    }
    const std::size_t first = hmm_.tables()[table].first + modulo(row, rows) * spelling_.size();
    const std::span<const double> chances =
        std::span(hmm_.weights()).subspan(first, spelling_.size());
    const std::size_t symbol = pick(chances, first);
    if (chances[symbol] == 0) {
      throw error("a path came to a state that forbids every letter there, near position {}",
                  position_);
    }
    return symbol;
  }

  /// `first` is the row's place in the weights.
  std::size_t pick(std::span<const double> chances, std::size_t first) {
    constexpr std::size_t longest_scanned = 64;
    if (chances.size() <= longest_scanned) return random_.pick(chances);
    std::vector<double>& sums = running_sums_[first];
    if (sums.empty()) std::partial_sum(chances.begin(), chances.end(), std::back_inserter(sums));
    return std::upper_bound(sums.begin(), sums.end() - 1, random_.uniform() * sums.back()) -
           sums.begin();
  }

  void extend(context& near, std::uint32_t symbol) const {
    near = {modulo(near.number * spelling_.size() + symbol, longest_),
            std::min(longest_, near.known * spelling_.size())};
  }

  void put(std::uint32_t symbol) {
    extend(before_, symbol);
    for (const char byte : hmm_.alphabet().symbols[symbol]) text_.push_back(byte);
    if (!spelling_.by_character()) text_ += ' ';
    if (text_.size() < 1 << 16) return;
    letters_(text_);
    text_.clear();
  }

  /// Twins read the other strand, so their letters are drawn from the last to the first.
  void draw_backwards() {
    context after;
    for (std::size_t k = backwards_.size(); k-- > 0;)
      extend(after, backwards_[k] = draw(backwards_[k], rows_of(backwards_[k]), after));
    for (const std::uint32_t symbol : backwards_) put(symbol);
    backwards_.clear();
  }

  const model& hmm_;
  spelling spelling_;
  std::size_t longest_ = spelling_.words(hmm_.order());
  random_numbers& random_;
  const std::function<void(std::string_view)>& letters_;
  segment_joiner path_;
  std::string text_;
  std::uint64_t position_ = 0;
  context before_;
  /// Of the long rows that have been drawn from, by their place in the weights.
  std::unordered_map<std::size_t, std::vector<double>> running_sums_;
  std::vector<std::uint32_t> backwards_;  ///< The tables of a run of twins, and then its letters.
};

void walk_forward(const model& hmm, std::uint64_t length, random_numbers& random, emitter& out) {
  std::vector<double> row;
  for (std::uint32_t state = outside; out.position() < length;) {
    check_stop();
    const auto onward = std::ranges::equal_range(hmm.edges(), state, {}, &edge::from);
    row.clear();
    for (const edge& each : onward)
      row.push_back(each.to == state ? 0 : hmm.weights()[&each - hmm.edges().data()]);
    if (state != outside && !hmm.states()[state].silent()) {
      const double leaving = std::min(1.0, std::accumulate(row.begin(), row.end(), 0.0));
      const double stay = leaving > 0
                              ? 1 + std::floor(std::log1p(-random.uniform()) / std::log1p(-leaving))
                              : HUGE_VAL;
      out.visit(state, static_cast<std::uint64_t>(
                           std::min(stay, static_cast<double>(length - out.position()))));
      if (out.position() == length) return;
    }
    state = onward[static_cast<std::ptrdiff_t>(random.pick(row))].to;
    if (state == outside) return;
  }
}

/// The automaton with a label for each state, and emissions that say nothing.
model moves_alone(const model& hmm) {
  definition moves;
  for (const state& each : hmm.states()) {
    moves.states.push_back({std::to_string(moves.states.size())});
    if (each.silent()) moves.states.back().emit = silence{};
  }
  for (std::size_t k = 0; k < hmm.edges().size(); ++k) {
    const auto [from, to] = hmm.edges()[k];
    const double weight = hmm.weights()[k];
    if (from == outside) {
      moves.states[to].start = weight;
    } else if (to == outside) {
      moves.states[from].end = weight;
    } else {
      moves.states[from].next.emplace_back(std::to_string(to), weight);
    }
  }
  return model(std::move(moves));
}

/// The paths of one length are the posterior of that many letters that tell no states apart.
void walk_to_end(const model& hmm, std::uint64_t length, std::uint64_t seed, emitter& out) {
  constexpr std::uint64_t longest = 20'000'000;
  if (length > longest)
    throw error("a model with 'end' is simulated to a given length of at most {}", longest);
  const genome unknown = make_genome({{"simulated", std::string(length, 'A')}});
  const model moves = moves_alone(hmm);
  if (std::isinf(viterbi_scores(moves, unknown)[0]))
    throw error("no path of the model ends after {} letters", length);
  decode_sample(moves, unknown, seed, [&](std::span<const segment> runs) {
    for (const segment& run : runs) out.visit(std::stoul(moves.labels()[run.label]), run.length());
  });
}

/// Whether a path can come to a state from which none ends.
bool may_never_end(const model& hmm) {
  const std::vector<bool> reached = reachable_states(hmm);
  const std::vector<bool> ends = reachable_states(hmm, true);
  return !std::ranges::equal(reached, ends, std::less_equal<bool>());
}

}  // namespace

void simulate(const model& hmm, std::optional<std::uint64_t> length, random_numbers& random,
              const std::function<void(std::string_view)>& letters, const segment_sink& path) {
  if (!length && may_never_end(hmm))
    throw usage_error(remedy{"length"}, "a length is required, as this model's paths need not end");
  emitter out(hmm, random, letters, path);
  if (length && hmm.has_end()) {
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
    out.visit(random.pick(std::span(hmm.parameters()).first(hmm.size())),
              std::min(window, length - out.position()));
  out.finish();
}

}  // namespace dnadice::hmm
