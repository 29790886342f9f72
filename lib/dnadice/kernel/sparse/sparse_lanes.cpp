#include "dnadice/kernel/sparse/sparse_lanes.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <numbers>

namespace dnadice {

sparse_lanes& sparse_lanes::load(const sparse_trellis& graph, direction way,
                                 std::span<const std::size_t> blocks, std::size_t lead_in) {
  thread_local sparse_lanes own;
  const block_list& all = graph.blocks();
  own.graph_ = &graph;
  own.walk_ = &graph.walk(way);
  own.way_ = way;
  own.size_ = blocks.size();
  own.width_ = (graph.moves().size() + 1) * most_lanes;
  std::array<std::uint64_t, most_lanes> firsts{};
  for (std::size_t lane = 0; lane < most_lanes; ++lane) {
    const bool used = lane < blocks.size();
    own.blocks_[lane] = used ? blocks[lane] : 0;
    own.steps_[lane] = used ? all[blocks[lane]].steps : 0;
    own.starting_[lane] = used && all.starts_chain(blocks[lane], way) ? 1 : 0;
    own.ending_[lane] = used && all.ends_chain(blocks[lane], way);
    if (!used) continue;
    const auto& given = all[blocks[lane]];
    firsts[lane] = given.first;
    if (lead_in == 0) continue;
    const chain_span& chain = graph.source().chains[given.chain];
    const std::uint64_t end = given.first + given.letters;
    const std::uint64_t room =
        way == direction::forward ? given.first - chain.first : chain.first + chain.length - end;
    own.steps_[lane] = std::min<std::uint64_t>(lead_in, room);
    own.starting_[lane] = room <= lead_in ? 1 : 0;
    own.ending_[lane] = false;
    firsts[lane] = way == direction::forward ? given.first - own.steps_[lane] : end;
  }
  // An odd number of cache lines keeps the lanes' symbols in different sets of the cache.
  own.pitch_ = (own.steps() / 16 + 1) * 16 | 16;
  grow(own.symbols_, graph.tables().size() * most_lanes * own.pitch_);
  for (std::size_t at = 0; at < graph.tables().size() * most_lanes; ++at) {
    const std::size_t lane = at % most_lanes;
    const std::span<std::uint32_t> symbols(&own.symbols_[at * own.pitch_], own.steps_[lane]);
    if (lane < blocks.size()) graph.source().read(at / most_lanes, firsts[lane], symbols);
    if (way == direction::backward) std::ranges::reverse(symbols);
    std::fill_n(symbols.data() + symbols.size(), own.steps() - symbols.size(), 0);
  }
  own.interleave_few_symbols();
  grow(own.vectors_, 3 * own.width_ + graph.row_size());
  grow(own.exits_, own.width_);
  return own;
}

void sparse_lanes::interleave_few_symbols() {
  const std::size_t count = steps();
  std::uint32_t all_bits = 0;
  for (std::size_t lane = 0; lane < most_lanes; ++lane) {
    for (std::size_t step = 0; step < count; ++step) all_bits |= symbols_[lane * pitch_ + step];
  }
  few_.resize(all_bits < few_symbols ? count * most_lanes : 0);
  for (std::size_t step = 0; step < count && !few_.empty(); ++step) {
    for (std::size_t lane = 0; lane < most_lanes; ++lane)
      few_[step * most_lanes + lane] = symbols_[lane * pitch_ + step];
  }
}

void sparse_lanes::cut_short(std::size_t steps) {
  steps_[0] = steps;
  ending_[0] = false;
}

void sparse_lanes::advance(const std::function<const double*(std::size_t)>& entry, keeping keep,
                           std::size_t window) {
  window_ = std::min(window, steps());
  if (keep == choices) grow(choices_, steps() * walk_->choice_count() + 8);
  if (keep == history) {
    grow(history_, (window_ + 2) * walk_->kept.size() * most_lanes + 1);
    grow(window_entries_, (steps() - 1) / window_ * width_);
  }
  math_ = graph_->math();
  if (!enter(entry) || !try_windows(keep)) {
    math_ = {arithmetic::log_probability};
    enter(entry);
    try_windows(keep);
  }
  leave();
}

/// Whether the entries are in range.
bool sparse_lanes::enter(const std::function<const double*(std::size_t)>& entry) {
  double* const vector = vectors_.data();
  state_ = {vector, vector + width_, vector + 3 * width_, scales_.data(), nullptr, nullptr};
  scales_.fill(0);
  std::fill_n(vector, width_, -HUGE_VAL);
  bool in_range = true;
  for (std::size_t lane = 0; lane < size_; ++lane) {
    const double* given = entry(lane);
    for (double* at = vector + lane; const std::uint32_t state : walk_->order) {
      *at = given[state];
      in_range = in_range && (*at > least_exponent || std::isinf(*at));
      at += most_lanes;
    }
  }
  if (math_.kind != arithmetic::probability) return true;
  take_exponentials({vector, width_});
  return in_range;
}

/// Whether no weight was lost.
bool sparse_lanes::try_windows(keeping keep) {
  const bool scaled = math_.kind == arithmetic::probability;
  graph_->weights(way_, math_);  // Their first conversion may underflow harmlessly.
  if (scaled) std::feclearexcept(FE_UNDERFLOW);
  if (keep == choices) state_.choices = choices_.data();
  for (std::size_t from = 0; from < steps(); from += window_) {
    const bool last = from + window_ >= steps();
    if (keep == history && !last)
      std::copy_n(state_.vector, width_, &window_entries_[from / window_ * width_]);
    run(from, std::min(steps(), from + window_), keep == history && last);
  }
  if (!scaled) return true;
  const auto is_number = [](double x) { return !std::isnan(x); };
  return std::fetestexcept(FE_UNDERFLOW) == 0 && std::ranges::all_of(scales_, is_number) &&
         std::all_of(state_.vector, state_.vector + width_, is_number);
}

void sparse_lanes::replay_window(std::size_t from) {
  std::copy_n(&window_entries_[from / window_ * width_], width_, state_.vector);
  run(from, from + window_, true);
}

/// A lane that ends hands over its vector, and runs on with no weight.
void sparse_lanes::run(std::size_t from, std::size_t to, bool keep_history) {
  state_.history = keep_history ? history_.data() : nullptr;
  for (std::size_t k = 0; keep_history && k < walk_->kept.size(); ++k)
    state_.history = std::copy_n(state_.vector + walk_->kept[k], most_lanes, state_.history);
  double* const raw_exits = vectors_.data() + 2 * width_;
  while (from < to) {
    std::size_t stop = to;
    for (const std::size_t end : steps_) stop = end > from ? std::min(stop, end) : stop;
    sparse_kernels_for(math_).advance(*walk_, graph_->weights(way_, math_), letters(), state_, from,
                                      stop);
    from = stop;
    for (std::size_t lane = 0; lane < size_; ++lane) {
      if (steps_[lane] != stop) continue;
      for (std::size_t at = lane; at < width_; at += most_lanes) {
        raw_exits[at] = state_.vector[at];
        // What is not a number stays so, to be noticed.
        state_.vector[at] = math_.times(state_.vector[at], math_.zero());
      }
      raw_exits[width_ - most_lanes + lane] = scales_[lane];  // In the extra state's place.
    }
  }
}

void sparse_lanes::leave() {
  const std::size_t states = graph_->moves().size();
  const bool scaled = math_.kind == arithmetic::probability;
  double* const raw_exits = vectors_.data() + 2 * width_;
  // Finishing is weighed before the logarithms are taken, if that sum is in range.
  std::array<double, most_lanes> totals{};
  if (scaled && std::ranges::count(ending_, true) > 0) {
    const double* const finish = graph_->weights(way_, math_).finish;
    for (std::size_t at = 0; at < states; ++at) {
      for (std::size_t lane = 0; lane < most_lanes; ++lane)
        totals[lane] += raw_exits[at * most_lanes + lane] * finish[at];
    }
  }
  if (scaled) take_logarithms({raw_exits, states * most_lanes});
  std::array<double, most_lanes> largest_of;
  largest_of.fill(-HUGE_VAL);
  for (std::size_t at = 0; at < states * most_lanes; at += most_lanes) {
    for (std::size_t lane = 0; lane < most_lanes; ++lane)
      largest_of[lane] = std::max(largest_of[lane], raw_exits[at + lane]);
  }
  for (std::size_t lane = 0; lane < size_; ++lane) {
    const std::span<double> vector(&exits_[lane * states], states);
    for (std::size_t j = 0; j < states; ++j) vector[j] = raw_exits[walk_->place_of[j] + lane];
    const double largest = largest_of[lane];
    const double scale = raw_exits[states * most_lanes + lane] * (scaled ? std::numbers::ln2 : 1);
    gains_[lane] = largest + scale;
    if (std::isinf(largest)) continue;
    for (double& weight : vector) weight -= largest;
    if (!ending_[lane]) continue;
    if (totals[lane] > 1e-250) {
      gains_[lane] = std::log(totals[lane]) + scale;
      continue;
    }
    terms_.resize(states);
    std::ranges::transform(vector, graph_->log_finish(way_), terms_.begin(), std::plus());
    gains_[lane] += log_sum(terms_, math_);
  }
}

}  // namespace dnadice
