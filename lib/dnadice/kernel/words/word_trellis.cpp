#include "dnadice/kernel/words/word_trellis.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <numbers>

namespace dnadice {
namespace {

// No step makes the sum of a vector grow, so whatever underflows between two rescalings is lost in
// the rounding of any weight that ends above this. Where nothing underflows, nothing is lost.
constexpr double smallest_safe_weight = 0x1p-900;

dense_automaton weigh_afresh(arithmetic math,
                             const std::function<dense_automaton(arithmetic)>& weigh) {
  std::feclearexcept(FE_UNDERFLOW);
  return weigh(math);
}

/// As many steps as keep a vector in range, were each letter as unlikely as the worst.
std::size_t rescaling_interval(const word_table& table) {
  constexpr double longest = 32;
  if (table.math().kind != arithmetic::probability) return longest;
  const dense_automaton& weights = table.weights();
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

}  // namespace

word_trellis::word_trellis(const step_list& steps, arithmetic math,
                           const std::function<dense_automaton(arithmetic)>& weigh)
    : word_table(steps, weigh_afresh(math, weigh), math),
      underflowed_(std::fetestexcept(FE_UNDERFLOW) != 0),
      interval_(rescaling_interval(*this)),
      unused_(plan().stride, 1) {
  for (aligned_doubles& origin : origins_) origin = format().zero_rows(1);
  format().put(origins_[0].data(), math.one());
  for (std::size_t j = 0; j < plan().states; ++j) format().put(&origins_[1][j], math.one());
  std::fill_n(unused_.begin(), plan().states, 0);
}

double word_trellis::log_total(const double* vector) const {
  const std::span<const double> weights(vector, plan().states);
  if (math().kind == arithmetic::tropical) return std::ranges::max(weights);
  double sum = 0;
  for (const double& weight : weights) sum += math().to_probability(format().get(&weight));
  return std::log(sum);
}

// Every state must agree, however far behind it is, because it may win later. Extended weights are
// never guessed, and so never compared.
bool word_trellis::agree(const double* a, const double* b) const {
  constexpr double rounding = 1e-12;
  const arithmetic::name kind = math().kind;
  return std::equal(a, a + plan().states, b, [&](double x, double y) {
    if (x == y || kind == arithmetic::tropical) return x == y;
    return std::abs(x - y) <= rounding * x;
  });
}

block_recurrence word_trellis::recurrence(direction way,
                                          std::function<void(word_lanes&)> visit) const {
  const std::size_t width = format().width();
  return {.blocks = &steps(),
          .way = way,
          .lanes = plan().lanes(),
          .width = width,
          .block_letters = plan().block_steps * plan().word,
          .fewest_tasks = plan().unrolled ? 1U : 2U,
          .origin = origin(way),
          .guess = may_forget() ? origin(direction::backward) : nullptr,
          .agree = [this](const double* a, const double* b) { return agree(a, b); },
          .advance =
              [this, way, width, visit = std::move(visit)](auto blocks, double* vectors,
                                                           double* gains) {
                word_lanes& lanes = word_lanes::load(*this, blocks);
                lanes.advance(way, static_cast<bool>(visit),
                              [&](std::size_t lane) { return vectors + lane * width; });
                std::copy_n(lanes.exit(0), lanes.size() * width, vectors);
                for (std::size_t lane = 0; lane < lanes.size(); ++lane)
                  gains[lane] = lanes.gain(lane);
                if (visit) visit(lanes);
              }};
}

double word_trellis::log_total(const checkpoints& run, direction way, std::size_t chain) const {
  return run.log_total(chain,
                       way == direction::forward
                           ? log_total(run.exit(steps().first_block(chain + 1) - 1))
                           : math().to_log(format().get(run.exit(steps().first_block(chain)))));
}

void word_trellis::require_possible(const checkpoints& forward) const {
  const std::optional<std::size_t> dead = forward.dead_block();
  if (!dead) return;
  word_lanes& lanes = word_lanes::load(*this, std::array{*dead});
  lanes.replay(forward, direction::forward);
  lanes.require_possible();
}

word_lanes& word_lanes::load(const word_trellis& graph, std::span<const std::size_t> blocks) {
  thread_local word_lanes own;
  const step_list& steps = graph.steps();
  own.graph_ = &graph;
  own.lanes_ = graph.plan().lanes();
  own.width_ = graph.format().width();
  own.run_ = {own.tokens_.data(), blocks.size(), 0, graph.interval_};
  std::ranges::copy(blocks, own.blocks_.begin());
  for (const std::size_t index : blocks)
    own.run_.steps = std::max<std::size_t>(own.run_.steps, steps[index].steps);
  for (std::size_t lane = 0; lane < blocks.size(); ++lane) {
    token* tokens = &own.tokens_[lane * lane_steps::token_pitch];
    steps.read(blocks[lane], tokens);
    std::fill(tokens + steps[blocks[lane]].steps, tokens + own.run_.steps, vocabulary::blank);
  }
  grow(own.vectors_, own.lanes_ * own.width_);
  return own;
}

void word_lanes::advance(direction way, bool keep_history) {
  const arithmetic math = graph_->math();
  const bool scaled = math.kind == arithmetic::probability;
  aligned_doubles& history = histories_[static_cast<int>(way)];
  grow(history, (run_.row_before(keep_history ? run_.steps : run_.interval) + 1) * lanes_ * width_);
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
    const std::span<double> vector(&vectors_[lane * width_], graph_->plan().states);
    if (graph_->format().extended()) {
      const std::span<double> exponents(vector.data() + graph_->plan().stride, vector.size());
      const double highest = std::ranges::max(exponents);
      const bool dead = highest == row_format::exponent_of_zero;
      gains_[lane] = dead ? -HUGE_VAL : highest * std::numbers::ln2;
      for (std::size_t j = 0; j < vector.size(); ++j) exponents[j] -= vector[j] > 0 ? highest : 0;
      continue;
    }
    const double largest = std::ranges::max(vector);
    gains_[lane] = gains_[lane] * (scaled ? std::numbers::ln2 : 1) + math.to_log(largest);
    if (largest == math.zero()) continue;
    for (double& weight : vector) weight = math.divide(weight, largest);
  }
}

void word_lanes::require_possible() const {
  const row_format& format = graph_->format();
  const auto dead = [&](const double* vector) {
    return format.all_zero(vector, graph_->plan().states);
  };
  for (std::size_t lane = 0; lane < size(); ++lane) {
    if (!std::isinf(gain(lane))) continue;
    std::size_t step = 0;
    for (const step_run& part : graph_->steps().runs(block(lane))) {
      for (std::uint64_t at = part.first; at < part.end(); at += part.letters, ++step) {
        if (!dead(after(direction::forward, lane, step))) continue;
        std::size_t letters = 1;
        for (; letters < part.letters; ++letters) {
          aligned_doubles reached = format.zero_rows(1);
          const token prefix =
              graph_->steps().words().part(tokens(lane)[step], part.letters, 0, letters);
          graph_->kernels().add_product(before(direction::forward, lane, step), 1,
                                        graph_->matrix(prefix), format.stride, reached.data());
          if (dead(reached.data())) break;
        }
        throw impossible_letter{at + letters - 1};
      }
    }
  }
}

void word_lanes::split_word(std::size_t lane, std::size_t step, std::size_t length,
                            std::size_t read, const double* prefix, double* posteriors) const {
  const token rest = read == length ? vocabulary::blank
                                    : graph_->steps().words().part(tokens(lane)[step], length, read,
                                                                   length - read);
  const row_format format = graph_->format();
  alignas(64) double sides[4 * word_plan::most_states];
  format.clear(sides, 2);
  graph_->kernels().add_product(before(direction::forward, lane, step), 1, prefix, format.stride,
                                sides);
  graph_->kernels().add_product(after(direction::backward, lane, step), 1,
                                graph_->matrix(rest, direction::backward), format.stride,
                                sides + width_);
  const double* inverse = inverse_total(lane, step);
  for (std::size_t j = 0; j < graph_->plan().states; ++j)
    posteriors[j] = format.product(sides + j, sides + width_ + j, inverse);
}

histories word_lanes::join() {
  grow(inverses_, (run_.steps / run_.interval + 1) * lanes_ * graph_->format().planes());
  const histories rows{history(direction::forward), history(direction::backward), inverses_.data()};
  const double smallest = graph_->kernels().invert_totals(run_, graph_->plan().stride, rows.forward,
                                                          rows.backward, inverses_.data());
  if (smallest < smallest_safe_weight) throw range_exceeded{};
  return rows;
}

}  // namespace dnadice
