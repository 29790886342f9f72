#include "dnadice/hmm/decoding/segment_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "dnadice/kernel/chain.hpp"
#include "dnadice/semiring/argmax.hpp"
#include "dnadice/semiring/tropical.hpp"

namespace dnadice::hmm {
namespace {

/// A path's witness is its last run. The same arc wins for long, so a branch is predicted well.
argmax::value best_of(const auto& arcs, const argmax::value* before) {
  argmax::value best = argmax::zero();
  for (const run_moves::arc& each : arcs) {
    const double score = before[each.from].score + each.weight;
    if (score > best.score) best = {score, before[each.from].witness};
  }
  return best;
}

/// Calls `visit` with the arcs, which it gets in an array that fits registers if they are few.
void with_few_arcs(const std::vector<run_moves::arc>& arcs, const auto& visit) {
  if (arcs.size() == 1) return visit(std::array{arcs[0]});
  if (arcs.size() == 2) return visit(std::array{arcs[0], arcs[1]});
  if (arcs.size() == 3) return visit(std::array{arcs[0], arcs[1], arcs[2]});
  visit(std::span(arcs));
}

}  // namespace

run_moves::run_moves(const automaton& moves, const tags& all,
                     std::span<const std::uint64_t> shortest)
    : all(all) {
  const std::vector<std::uint32_t> places(moves.size());
  automaton unweighed = moves;
  for (std::uint32_t& column : unweighed.columns)
    column = column == automaton::no_column ? column : 0;
  const edge_walk forward(unweighed, direction::forward, {arithmetic::tropical}, places, 0);
  const edge_walk backward(unweighed, direction::backward, {arithmetic::tropical}, places, 0);
  const auto moves_into = [&](std::size_t state) {
    state_moves own{state, forward.log_start[state], backward.log_start[state]};
    const edge_walk::way_in& in = forward.ways_in[state];
    for (std::size_t k = in.first_arc; k < in.first_arc + in.degree; ++k) {
      const std::size_t from = forward.source(k);
      if (from == moves.size()) continue;
      const bool stays = !in.silent && all.of_states[from] == all.of_states[state];
      (stays ? own.staying : own.entering).push_back({from, forward.log_weights[k]});
    }
    return own;
  };
  for (const segment& kind : all.kinds)
    of_tags.push_back({kind.label < shortest.size() ? shortest[kind.label] : 1});
  for (const std::size_t state : moves.silent) silent.push_back(moves_into(state));
  for (std::size_t state = 0; state < moves.size(); ++state) {
    if (!moves.is_silent(state)) of_tags[all.of_states[state]].states.push_back(moves_into(state));
  }
  for (tag_moves& tag : of_tags) {
    if (tag.shortest > 1 && !silent.empty()) stay_through_silent_states(tag);
    for (state_moves& own : tag.states) {
      for (const auto [from, weight] : own.staying) {
        const auto source = std::ranges::lower_bound(tag.states, from, {}, &state_moves::state);
        own.inner.push_back({static_cast<std::size_t>(source - tag.states.begin()), weight});
        if (from == own.state) own.loop = std::max(own.loop, weight);
      }
      tag.inner_count += own.inner.size();
    }
  }
}

/// The best silent way between two states of a tag becomes an arc of its own.
void run_moves::stay_through_silent_states(tag_moves& tag) const {
  std::vector<double> reached(all.of_states.size(), -HUGE_VAL);
  const auto best_way = [&](const state_moves& own) {
    double best = -HUGE_VAL;
    for (const arc& each : own.entering) best = std::max(best, reached[each.from] + each.weight);
    return best;
  };
  for (const state_moves& source : tag.states) {
    reached[source.state] = 0;
    for (const state_moves& own : silent) reached[own.state] = best_way(own);
    reached[source.state] = -HUGE_VAL;
    for (state_moves& own : tag.states) {
      if (const double weight = best_way(own); !std::isinf(weight))
        own.staying.push_back({source.state, weight});
    }
  }
}

segment_search::segment_search(const run_moves& moves, const contig& chain)
    : moves_(&moves),
      chain_(chain),
      waiting_(moves.of_tags.size()),
      states_(moves.all.of_states.size()),
      history_(states_, argmax::zero()),
      runs_(64 * states_),
      arriving_(history_),
      spare_paths_(history_),
      spare_row_(states_) {
  constexpr std::uint64_t largest_window = std::uint64_t{1} << 27;
  for (std::size_t tag = 0; tag < waiting_.size(); ++tag) {
    waiting_runs& waiting = waiting_[tag];
    const std::size_t size = moves.of_tags[tag].states.size();
    waiting.delay = std::clamp<std::uint64_t>(moves.of_tags[tag].shortest, 1, chain.length) - 1;
    if (waiting.delay == 0) continue;
    if (size > 1 && (4 * size * size * size > waiting.delay * moves.of_tags[tag].inner_count ||
                     waiting.delay * size * size > largest_window)) {
      waiting.young.resize(size);
      waiting.older.resize(size);
      continue;
    }
    waiting.entering.assign(waiting.delay * size, argmax::zero());
    waiting.matrices.resize(waiting.delay * size * size + 1);
    waiting.recent.resize(size * size);
  }
  // Young runs break ties by the order in which runs were made, which batches would change.
  const bool in_batches =
      std::ranges::all_of(waiting_, [](const waiting_runs& each) { return each.young.empty(); });
  for (std::size_t tag = 0; tag < waiting_.size(); ++tag) {
    const bool batched =
        in_batches && waiting_[tag].delay > 0 && moves.of_tags[tag].states.size() == 1;
    (batched ? batched_ : stepped_).push_back(tag);
  }
}

/// Which of the two wins is too hard to predict for a branch.
inline void segment_search::settle(std::size_t tag, std::size_t state, path staying,
                                   path arriving) {
  const std::size_t count = run_count_;
  runs_[count] = {position_ - waiting_[tag].delay, tag, arriving.witness};
  next_[state] = argmax::plus(staying, {arriving.score, count});
  run_count_ = count + (arriving.score > staying.score ? 1 : 0);
}

/// Most tags have one state, whose matrices are numbers.
inline void segment_search::step_single(std::size_t tag, const double* scores) {
  if (waiting_[tag].delay > 0) {
    leave_window(tag, scores, 1);
    return enter_window(tag, scores, 1);
  }
  const run_moves::state_moves& own = moves_->of_tags[tag].states[0];
  const double score = scores[own.state];
  const path before = position_ == 0 ? path{own.start} : best_of(own.entering, paths_);
  settle(tag, own.state, {paths_[own.state].score + (own.loop + score), paths_[own.state].witness},
         {before.score + score, before.witness});
}

/// Finds the paths to a tag's one state. Up to the end of its window, they need no other state's.
void segment_search::leave_window(std::size_t tag, const double* rows, std::size_t letters) {
  waiting_runs& waiting = waiting_[tag];
  const run_moves::state_moves& own = moves_->of_tags[tag].states[0];
  const path* const oldest = &waiting.entering[waiting.slot];
  double* const sums = &waiting.matrices[waiting.slot];
  const double* const scores = rows + own.state;
  path* const found = next_ + own.state;
  run* const runs = runs_.data();
  const std::uint64_t start = position_ - waiting.delay;
  const std::size_t pitch = states_;
  const double loop = own.loop;
  double recent = waiting.slot == 0 ? 0 : waiting.recent[0];
  std::size_t count = run_count_;
  path best = paths_[own.state];
  for (std::size_t t = 0; t < letters; ++t) {
    const double stay = loop + scores[t * pitch];
    recent += stay;
    const double arriving = oldest[t].score + sums[t + 1] + recent;
    sums[t] = stay;
    const double staying = best.score + stay;
    runs[count] = {start + t, tag, oldest[t].witness};
    best = argmax::plus({staying, best.witness}, {arriving, count});
    count += arriving > staying ? 1 : 0;
    found[t * pitch] = best;
  }
  waiting.recent[0] = recent;
  run_count_ = count;
}

/// Puts the paths that enter that state in the place of those that have left the window.
void segment_search::enter_window(std::size_t tag, const double* rows, std::size_t letters) {
  waiting_runs& waiting = waiting_[tag];
  const run_moves::state_moves& own = moves_->of_tags[tag].states[0];
  path* const entering = &waiting.entering[waiting.slot];
  const std::size_t pitch = states_;
  const path* const paths = paths_;
  const double* const scores = rows + own.state;
  with_few_arcs(own.entering, [=](const auto arcs) {
    for (std::size_t t = 0; t < letters; ++t) {
      const path before = best_of(arcs, paths + t * pitch);
      entering[t] = {before.score + scores[t * pitch], before.witness};
    }
  });
  if (position_ == 0) entering[0] = {own.start + scores[0]};
  waiting.slot += letters;
  if (waiting.slot < waiting.delay) return;
  waiting.slot = 0;
  std::partial_sum(waiting.matrices.rbegin(), waiting.matrices.rend(), waiting.matrices.rbegin());
}

void segment_search::step_tag(std::size_t tag, const double* scores) {
  waiting_runs& waiting = waiting_[tag];
  const std::span<const run_moves::state_moves> states(moves_->of_tags[tag].states);
  const bool in_window = !waiting.entering.empty();
  path* const window = in_window ? &waiting.entering[waiting.slot * states.size()] : nullptr;
  if (in_window) slide_window(waiting, states, scores);
  waiting.young.swap(waiting.older);
  for (std::size_t k = 0; k < states.size(); ++k) {
    const run_moves::state_moves& own = states[k];
    const path letter{scores[own.state], none};
    path arriving = argmax::times(
        position_ == 0 ? path{own.start, none} : best_of(own.entering, paths_), letter);
    next_[own.state] = argmax::times(best_of(own.staying, paths_), letter);
    if (in_window) {
      window[k] = std::exchange(arriving, arriving_[k]);
    } else if (waiting.delay > 0) {
      arriving = age_runs(waiting, k, own, letter.score, arriving);
    }
    settle(tag, own.state, next_[own.state], arriving);
  }
}

/// Carries the young runs into a state, and returns the one that has just become long enough.
segment_search::path segment_search::age_runs(waiting_runs& waiting, std::size_t place,
                                              const run_moves::state_moves& own, double score,
                                              path entering) {
  merged_.clear();
  for (const auto [from, weight] : own.inner) {
    for (const auto& [start, run] : waiting.older[from])
      merged_.push_back({start, {run.score + weight + score, run.witness}});
  }
  if (own.inner.size() > 1) {
    std::ranges::sort(merged_, {}, [](const young_run& each) {
      return std::tuple(each.start, -each.own.score, each.own.witness);
    });
  }
  merged_.push_back({position_, entering});
  path arriving = argmax::zero();
  double to_beat = next_[own.state].score;
  waiting.young[place].clear();
  for (const young_run& each : merged_) {
    if (!(each.own.score > to_beat)) continue;
    to_beat = each.own.score;
    if (each.start + waiting.delay == position_) {
      arriving = each.own;
    } else {
      waiting.young[place].push_back(each);
    }
  }
  return arriving;
}

/// Takes in this letter's matrix, and carries the oldest entries across the window into
/// `arriving_`.
void segment_search::slide_window(waiting_runs& waiting,
                                  std::span<const run_moves::state_moves> states,
                                  const double* scores) {
  const std::size_t size = states.size();
  const std::size_t area = size * size;
  const auto carry = [&](const path* from, const double* matrix, std::vector<path>& to) {
    for (std::size_t j = 0; j < size; ++j) {
      to[j] = chain_step<argmax>(
          all_states(size), [&](std::size_t i) { return from[i]; },
          [&](std::size_t i) { return path{matrix[i * size + j], none}; });
    }
    return to.data();
  };
  const auto multiply = [&](const double* left, const double* right, double* product) {
    for (std::size_t row = 0; row < area; row += size) {
      std::copy_n(left + row, size, spare_row_.begin());
      for (std::size_t j = 0; j < size; ++j) {
        product[row + j] = chain_step<tropical<>>(
            all_states(size), [&](std::size_t i) { return spare_row_[i]; },
            [&](std::size_t i) { return right[i * size + j]; });
      }
    }
  };

  double* matrix = &waiting.matrices[waiting.slot * area];
  std::fill_n(matrix, area, -HUGE_VAL);
  for (std::size_t j = 0; j < size; ++j) {
    for (const auto [i, weight] : states[j].inner)
      matrix[i * size + j] = std::max(matrix[i * size + j], weight + scores[states[j].state]);
  }
  if (waiting.slot == 0) {
    std::copy_n(matrix, area, waiting.recent.begin());
  } else {
    multiply(waiting.recent.data(), matrix, waiting.recent.data());
  }
  const path* oldest = &waiting.entering[waiting.slot * size];
  const bool is_last = ++waiting.slot == waiting.delay;
  carry(is_last ? oldest : carry(oldest, matrix + area, spare_paths_), waiting.recent.data(),
        arriving_);
  if (!is_last) return;
  for (; --waiting.slot > 0; matrix -= area) multiply(matrix - area, matrix, matrix - area);
}

void segment_search::add(std::span<const double> rows) {
  while (!rows.empty()) {
    std::size_t letters = rows.size() / states_;
    for (const std::size_t tag : batched_)
      letters = std::min(letters, waiting_[tag].delay - waiting_[tag].slot);
    const std::size_t size = letters * states_;
    if (run_count_ + size >= runs_.size()) collect_garbage();
    runs_.resize(std::max(runs_.size(), run_count_ + size + 1));
    history_.resize(std::max(history_.size(), size + states_));
    add_batch(rows.data(), letters);
    std::copy_n(&history_[size], states_, history_.begin());
    rows = rows.subspan(size);
  }
}

void segment_search::add_batch(const double* rows, std::size_t letters) {
  const std::uint64_t first = position_;
  const auto go_to = [&](std::size_t t) {
    position_ = first + t;
    paths_ = history_.data() + t * states_;
    next_ = history_.data() + (t + 1) * states_;
  };
  go_to(0);
  for (const std::size_t tag : batched_) leave_window(tag, rows, letters);
  for (std::size_t t = 0; t < letters && !(stepped_.empty() && moves_->silent.empty()); ++t) {
    go_to(t);
    const double* const scores = rows + t * states_;
    for (const std::size_t tag : stepped_)
      moves_->of_tags[tag].states.size() == 1 ? step_single(tag, scores) : step_tag(tag, scores);
    for (const run_moves::state_moves& own : moves_->silent)
      next_[own.state] = best_of(own.entering, next_);
  }
  go_to(0);
  for (const std::size_t tag : batched_) enter_window(tag, rows, letters);
  position_ = first + letters;
}

void segment_search::collect_garbage() {
  const auto for_roots = [&](const auto& visit) {
    for (path& each : std::span(history_).first(states_)) visit(each.witness);
    for (waiting_runs& waiting : waiting_) {
      for (path& each : waiting.entering) visit(each.witness);
      for (std::vector<young_run>& runs : waiting.young) {
        for (young_run& each : runs) visit(each.own.witness);
      }
    }
  };
  std::vector<std::size_t> moved_to(run_count_, none);
  for_roots([&](std::size_t at) {
    for (; at != none && moved_to[at] == none; at = runs_[at].before) moved_to[at] = 0;
  });
  const auto follow = [&](std::size_t& at) { at = at == none ? none : moved_to[at]; };
  std::size_t kept = 0;
  for (std::size_t at = 0; at < run_count_; ++at) {
    if (moved_to[at] == none) continue;
    moved_to[at] = kept;
    follow((runs_[kept++] = runs_[at]).before);
  }
  for_roots(follow);
  run_count_ = kept;
  runs_.resize(std::max(
      {runs_.size(), 4 * (kept + states_), std::min<std::size_t>(2 * runs_.size(), 1 << 14)}));
}

std::vector<segment> segment_search::finish() const {
  path best = argmax::zero();
  for (const run_moves::tag_moves& tag : moves_->of_tags) {
    for (const run_moves::state_moves& own : tag.states) {
      const path& last = history_[own.state];
      best = argmax::plus(best, {last.score + own.finish, last.witness});
    }
  }
  std::vector<std::size_t> order;
  for (std::size_t at = best.witness; at != none; at = runs_[at].before) order.push_back(at);
  std::vector<segment> segments;
  for (std::size_t k = order.size(); k-- > 0;) {
    const run& own = runs_[order[k]];
    const std::uint64_t end = k > 0 ? runs_[order[k - 1]].start : position_;
    extend(segments, moves_->all.segment_of(own.tag, chain_.record, chain_.start + own.start,
                                            chain_.start + end));
  }
  return segments;
}

}  // namespace dnadice::hmm
