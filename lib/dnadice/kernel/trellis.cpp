#include "dnadice/kernel/trellis.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <numbers>

namespace dnadice {
namespace {

// No step makes the sum of a vector grow, so whatever underflows between two rescalings is lost in
// the rounding of any weight that ends above this. Where nothing underflows, nothing is lost.
constexpr double smallest_safe_weight = 0x1p-900;

automaton weigh_afresh(arithmetic math, const std::function<automaton(arithmetic)>& weigh) {
  std::feclearexcept(FE_UNDERFLOW);
  return weigh(math);
}

/// As many steps as keep a vector in range, were each letter as unlikely as the worst.
std::size_t rescaling_interval(const word_table& table) {
  constexpr double longest = 32;
  if (table.math().kind != arithmetic::probability) return longest;
  const automaton& weights = table.weights();
  const vocabulary& words = table.steps().words();
  double worst = 1;
  for (std::size_t symbol = 0; symbol < words.symbol_of(words.first(0)); ++symbol) {
    const double best = std::ranges::max(
        std::span(weights.emissions).subspan(weights.emission_at(symbol, 0), weights.states));
    if (best > 0) worst = std::min(worst, best);
  }
  const double bits_a_step = (0.5 - std::log2(worst)) * table.steps().plan().word;
  return std::clamp(700 / bits_a_step, 4.0, longest);
}

void grow(auto& buffer, std::size_t size) {
  if (buffer.size() < size) buffer.resize(size);
}

}  // namespace

trellis::trellis(const tape& steps, arithmetic math,
                 const std::function<automaton(arithmetic)>& weigh)
    : word_table(steps, weigh_afresh(math, weigh), math),
      underflowed_(std::fetestexcept(FE_UNDERFLOW) != 0),
      interval_(rescaling_interval(*this)),
      unused_(plan().stride, 1) {
  for (aligned_doubles& origin : origins_) origin.assign(plan().stride, math.zero());
  origins_[0][0] = math.one();
  std::fill_n(origins_[1].begin(), plan().states, math.one());
  std::fill_n(unused_.begin(), plan().states, 0);
}

double trellis::log_total(const double* vector) const {
  const std::span<const double> weights(vector, plan().states);
  if (math().kind == arithmetic::tropical) return std::ranges::max(weights);
  double sum = 0;
  for (const double weight : weights) sum += math().to_probability(weight);
  return std::log(sum);
}

// Every state must agree, however far behind it is, because it may win later.
bool trellis::agree(const double* a, const double* b) const {
  constexpr double rounding = 1e-12;
  const arithmetic::name kind = math().kind;
  return std::equal(a, a + plan().states, b, [&](double x, double y) {
    if (x == y || kind == arithmetic::tropical) return x == y;
    return std::abs(x - y) <= rounding * (kind == arithmetic::probability ? x : 1);
  });
}

bundle& bundle::load(const trellis& graph, std::span<const std::size_t> blocks) {
  thread_local bundle own;
  const tape& steps = graph.steps();
  own.graph_ = &graph;
  own.lanes_ = graph.plan().lanes();
  own.stride_ = graph.plan().stride;
  own.run_ = {own.tokens_.data(), blocks.size(), 0, graph.interval_};
  std::ranges::copy(blocks, own.blocks_.begin());
  for (const std::size_t index : blocks)
    own.run_.steps = std::max<std::size_t>(own.run_.steps, steps[index].steps);
  for (std::size_t lane = 0; lane < blocks.size(); ++lane) {
    token* tokens = &own.tokens_[lane * lane_steps::token_pitch];
    steps.read(blocks[lane], tokens);
    std::fill(tokens + steps[blocks[lane]].steps, tokens + own.run_.steps, vocabulary::blank);
  }
  grow(own.vectors_, own.lanes_ * own.stride_);
  return own;
}

void bundle::advance(direction way, bool keep_history) {
  const arithmetic math = graph_->math();
  const bool scaled = math.kind == arithmetic::probability;
  aligned_doubles& history = histories_[static_cast<int>(way)];
  grow(history,
       (run_.row_before(keep_history ? run_.steps : run_.interval) + 1) * lanes_ * stride_);
  gains_.fill(0);
  for (std::size_t lane = 0; lane < size(); ++lane)
    graph_->steps().prefetch(blocks_[lane] + (way == direction::forward ? 1 : -1));
  if (scaled && std::fetestexcept(FE_UNDERFLOW) != 0) std::feclearexcept(FE_UNDERFLOW);
  const double smallest = graph_->kernels().advance(
      graph_->reading(way), run_,
      {way, vectors_.data(), gains_.data(), history.data(), keep_history, graph_->unused_.data()});
  if (scaled && smallest < smallest_safe_weight &&
      (graph_->underflowed_ || std::fetestexcept(FE_UNDERFLOW) != 0))
    throw range_exceeded{};

  for (std::size_t lane = 0; lane < size(); ++lane) {
    const std::span<double> vector(&vectors_[lane * stride_], graph_->plan().states);
    const double largest = std::ranges::max(vector);
    gains_[lane] = gains_[lane] * (scaled ? std::numbers::ln2 : 1) + math.to_log(largest);
    if (largest == math.zero()) continue;
    for (double& weight : vector) weight = math.divide(weight, largest);
  }
}

histories bundle::join() {
  grow(inverses_, (run_.steps / run_.interval + 1) * lanes_);
  const histories rows{history(direction::forward), history(direction::backward), inverses_.data()};
  const double smallest =
      graph_->kernels().invert_totals(run_, stride_, rows.forward, rows.backward, inverses_.data());
  if (graph_->math().kind == arithmetic::probability && smallest < smallest_safe_weight)
    throw range_exceeded{};
  return rows;
}

}  // namespace dnadice
