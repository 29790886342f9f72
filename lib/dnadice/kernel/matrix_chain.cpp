#include "dnadice/kernel/matrix_chain.hpp"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "dnadice/kernel/words/word_kernels.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {
namespace {

/// Chains without a schedule: one product of a vector and the matrix at a time, with every vector
/// kept. Whatever is out of range or impossible, it leaves to the sparse schedule.
class plain_chains {
 public:
  plain_chains(const move_matrix& moves, const likelihood_matrix& letters, arithmetic math)
      : moves_(moves),
        letters_(letters),
        math_(math),
        states_(moves.start.size()),
        stride_((states_ + tile - 1) / tile * tile) {}

  /// Whether it gave the totals.
  bool run_forward() {
    const std::size_t positions = letters_.checked_positions();
    if (letters_.columns != states_ || moves_.next.size() != states_ * states_)
      throw error("{} states need as many columns, and a square of moves", states_);
    check_probabilities(moves_.start);
    check_probabilities(moves_.next);
    if (!beats_a_schedule(positions)) return false;
    std::feclearexcept(FE_UNDERFLOW);
    if (!convert_likelihoods()) return false;
    matrix_.reserve(stride_ * stride_);
    for (std::size_t i = 0; i < states_; ++i) {
      append(moves_.next.subspan(i * states_, states_), matrix_);
      matrix_.resize((i + 1) * stride_, math_.zero());
    }
    matrix_.resize(stride_ * stride_, math_.zero());
    append(moves_.start, start_);
    reached_.assign(positions * stride_, math_.zero());
    forward_ = reached_;
    for (std::size_t first = 0; const std::uint64_t length : letters_.lengths) {
      if (!run_chain(first, first + length)) return false;
      first += length;
    }
    return true;
  }

  const std::vector<double>& totals() const { return totals_; }

  state_path trace_back() {
    state_path path{totals_, std::vector<std::uint16_t>(forward_.size() / stride_)};
    for (std::size_t end = 0; const std::uint64_t length : letters_.lengths) {
      end += length;
      for (std::size_t t = end; t-- > end - length;) {
        const std::span<double> ways = row(forward_, t);
        if (t + 1 == end) {
          path.states[t] = std::ranges::max_element(ways) - ways.begin();
          continue;
        }
        for (std::size_t i = 0; i < states_; ++i) ways[i] += row(matrix_, i)[path.states[t + 1]];
        path.states[t] = ways.rend() - std::max_element(ways.rbegin(), ways.rend()) - 1;
      }
    }
    return path;
  }

  /// Shares each posterior among the moves that led to it, from the last position to the first.
  /// Adds to `edge_uses`, unless that is empty.
  void share_back(std::span<double> edge_uses) {
    for (std::size_t i = 0; i < states_; ++i) {
      for (std::size_t j = 0; j < states_; ++j) row(matrix_, j)[i] = moves_.next[i * states_ + j];
    }
    std::vector<double> onward(stride_);
    for (std::size_t first = 0; const std::uint64_t length : letters_.lengths) {
      if (length == 0) continue;
      for (std::size_t t = first + length - 1; t > first; --t) {
        check_stop();
        const std::span<double> rates = row(reached_, t);
        const std::span<double> before = row(forward_, t - 1);
        std::ranges::transform(row(forward_, t), rates, rates.begin(), [](double own, double all) {
          return own / std::max(all, std::numeric_limits<double>::min());
        });
        for (std::size_t i = 0; i < states_ && !edge_uses.empty(); ++i) {
          const double weight = before[i];
          for (std::size_t j = 0, at = i * states_; j < states_; ++j, ++at)
            edge_uses[states_ + at] += weight * moves_.next[at] * rates[j];
        }
        std::ranges::fill(onward, 0);
        step(rates, onward);
        std::ranges::transform(before, onward, before.begin(), std::multiplies());
      }
      std::ranges::transform(row(forward_, first), edge_uses, edge_uses.begin(), std::plus());
      first += length;
    }
  }

  /// After `share_back`.
  std::span<const double> posteriors(std::size_t position) { return row(forward_, position); }

 private:
  static constexpr std::size_t tile = 8;

  /// A schedule costs more to lay out, and to fill its lanes, the more states there are. It is also
  /// slow on the tiny probabilities that a long fit leaves, since it must then take logarithms.
  bool beats_a_schedule(std::size_t positions) const {
    if (positions <= std::min<std::size_t>(400 + 100 * states_, 8192)) return true;
    constexpr std::size_t most_weights = 1 << 25;
    if (is_tropical() || letters_.logarithmic || positions * stride_ > most_weights) return false;
    const auto least = [](std::span<const double> values) {
      return std::transform_reduce(
          values.begin(), values.end(), 1.0, [](double a, double b) { return std::min(a, b); },
          [](double p) { return p > 0 ? p : 1; });
    };
    return least(moves_.next) * least(letters_.values) < 1e-290;
  }

  std::span<double> row(std::vector<double>& table, std::size_t index) const {
    return {&table[index * stride_], states_};
  }

  void append(std::span<const double> probabilities, std::vector<double>& weights) const {
    const auto added = weights.insert(weights.end(), probabilities.begin(), probabilities.end());
    if (!is_tropical()) return;
    std::transform(added, weights.end(), added, [](double p) { return std::log(p); });
    std::transform(added, weights.end(), added, on_grid);
  }

  /// Rounds as `arithmetic::on_grid` does, in the range of exact sums, but without a call.
  static double on_grid(double log_weight) { return log_weight + 0x1.8p20 - 0x1.8p20; }

  void step(std::span<const double> before, std::span<double> after) const {
    word_plan plan{};
    plan.tile = tile;
    kernels_for(math_, plan).add_product(before.data(), 1, matrix_.data(), stride_, after.data());
  }

  /// Whether they are all numbers. A row of logarithms loses its largest.
  bool convert_likelihoods() {
    const std::span<const double> given = letters_.values;
    shifts_.resize(given.size() / states_);
    if (!letters_.logarithmic) {
      append(given, likelihoods_);
      return true;
    }
    if (!std::ranges::all_of(given, [](double entry) { return entry < HUGE_VAL; })) return false;
    likelihoods_.reserve(given.size());
    for (double& top : shifts_) {
      const auto own = given.subspan(likelihoods_.size(), states_);
      top = std::ranges::max(own);
      for (const double entry : own)
        likelihoods_.push_back(is_tropical() ? on_grid(entry - top) : std::exp(entry - top));
    }
    return true;
  }

  /// Returns the logarithm of the chain's weight without the shifts, which may not be finite. Each
  /// probability is raised by `floor` at each position.
  double sweep(std::size_t first, std::size_t end, double floor = 0) {
    long double gain = 0;
    for (std::size_t t = first; t < end && std::isfinite(gain); ++t) {
      check_stop();
      const std::span<double> reached = row(reached_, t);
      const std::span<double> own = row(forward_, t);
      std::ranges::fill(reached, math_.zero());
      if (t == first) std::ranges::copy(start_, reached.begin());
      if (t > first) step(row(forward_, t - 1), reached);
      std::transform(
          reached.begin(), reached.end(), &likelihoods_[letters_.row_at(t) * states_], own.begin(),
          [math = math_, floor](double a, double b) { return math.times(a, b) + floor; });
      const double scale =
          is_tropical() ? std::ranges::max(own) : std::reduce(own.begin(), own.end());
      for (const arithmetic math = math_; double& weight : own) weight = math.divide(weight, scale);
      gain += math_.to_log(scale);
    }
    return static_cast<double>(gain);
  }

  bool run_chain(std::size_t first, std::size_t end) {
    const auto may_be_lost = [&] { return !is_tropical() && std::fetestexcept(FE_UNDERFLOW) != 0; };
    double gain = 0;
    if (!may_be_lost()) gain = sweep(first, end);
    // An exact subnormal raises no flag, but `share_back` cannot divide by it.
    const auto is_subnormal = [](double p) { return std::fpclassify(p) == FP_SUBNORMAL; };
    const auto reached = std::span(reached_).subspan(first * stride_, (end - first) * stride_);
    if (may_be_lost() || (!is_tropical() && std::ranges::any_of(reached, is_subnormal))) {
      // What underflow takes is harmless if adding far more than that changes nothing.
      const double upper_bound = sweep(first, end, 1e-200);
      gain = sweep(first, end);
      if (!(upper_bound - gain < 1e-6)) return false;
    }
    long double total = gain;
    for (std::size_t t = first; t < end && letters_.logarithmic; ++t)
      total += shifts_[letters_.row_at(t)];
    totals_.push_back(static_cast<double>(total));
    constexpr double least_exact_sum = -0x1p18;
    return std::isfinite(totals_.back()) && (!is_tropical() || gain > least_exact_sum);
  }

  bool is_tropical() const { return math_.kind == arithmetic::tropical; }

  move_matrix moves_;
  likelihood_matrix letters_;
  arithmetic math_;
  std::size_t states_;
  std::size_t stride_;
  std::vector<double> start_, matrix_, likelihoods_, shifts_;
  std::vector<double> reached_;  ///< The weights of the states at each position, before they emit.
  std::vector<double> forward_;  ///< After they emit, rescaled.
  std::vector<double> totals_;
};

}  // namespace

void check_probabilities(std::span<const double> values) {
  constexpr double most = 1.001;
  // As integers, they are compared many at a time on any processor.
  std::uint64_t signs = 0;
  for (const double p : values) {
    const auto bits = std::bit_cast<std::uint64_t>(p);
    signs |= bits | (std::bit_cast<std::uint64_t>(most) - bits);
  }
  if (signs <= INT64_MAX) return;
  const auto bad = std::ranges::find_if(values, [](double p) { return !(p >= 0 && p <= most); });
  if (bad != values.end()) throw error("expected a probability from 0 to 1, not {}", *bad);
}

std::vector<double> log_likelihoods(const move_matrix& moves, const likelihood_matrix& letters) {
  if (plain_chains plain(moves, letters, {arithmetic::probability}); plain.run_forward())
    return plain.totals();
  return log_likelihoods(complete_automaton(moves.start, moves.next), letters);
}

// The sparse schedule prefers low states, so it is given them backwards. Ends that differ by the
// least that it can tell turn the preference round at the last position.
state_path best_path(const move_matrix& moves, const likelihood_matrix& letters) {
  if (plain_chains plain(moves, letters, {arithmetic::tropical}); plain.run_forward())
    return plain.trace_back();
  automaton reversed = complete_automaton(std::vector(moves.start.rbegin(), moves.start.rend()),
                                          std::vector(moves.next.rbegin(), moves.next.rend()));
  std::ranges::reverse(reversed.columns);
  reversed.has_end = true;
  for (std::uint32_t j = 0; j < reversed.size(); ++j)
    reversed.edges.push_back({j, automaton::outside, -0x1p-32 * reversed.columns[j]});
  state_path path = best_path(reversed, letters);
  const auto last = static_cast<std::uint16_t>(reversed.size() - 1);
  for (std::uint16_t& state : path.states) state = last - state;
  return path;
}

state_expectation expect(const move_matrix& moves, const likelihood_matrix& letters) {
  plain_chains plain(moves, letters, {arithmetic::probability});
  if (!plain.run_forward()) return expect(complete_automaton(moves.start, moves.next), letters);
  state_expectation result{plain.totals(),
                           std::vector<double>(moves.start.size() + moves.next.size()),
                           std::vector<double>(letters.values.size())};
  plain.share_back(result.edge_uses);
  for (std::size_t t = 0, end = total_length(letters.lengths); t < end; ++t) {
    const auto sums = std::span(result.posteriors).subspan(letters.row_at(t) * letters.columns);
    std::ranges::transform(plain.posteriors(t), sums, sums.begin(), std::plus());
  }
  return result;
}

std::vector<double> write_posteriors(const move_matrix& moves, const likelihood_matrix& letters,
                                     std::span<double> posteriors) {
  plain_chains plain(moves, letters, {arithmetic::probability});
  if (!plain.run_forward() || posteriors.size() != total_length(letters.lengths) * letters.columns)
    return write_posteriors(complete_automaton(moves.start, moves.next), letters, posteriors);
  plain.share_back({});
  for (std::size_t at = 0; at < posteriors.size(); at += letters.columns)
    std::ranges::copy(plain.posteriors(at / letters.columns), &posteriors[at]);
  return plain.totals();
}

}  // namespace dnadice
