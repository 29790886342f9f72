#include "dnadice/hmm/decoding/segment_search.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <tuple>
#include <utility>

#include "dnadice/hmm/decoding/lane_search.hpp"
#include "dnadice/kernel/chain.hpp"
#include "dnadice/kernel/sparse/edge_walk.hpp"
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

/// The search for any model. A path joins a tag's states only once its run there is long enough. A
/// tag with few states gets it there through the product of its last few matrices, which a sliding
/// window keeps up to date, so the time does not grow with the length. One with many keeps, for
/// each state, the young runs that no older one beats.
class window_search : public segment_search {
 public:
  window_search(const run_moves& moves, const contig& chain);

  void add(std::span<const double> rows) override;
  std::vector<segment> finish() override;

 private:
  static constexpr std::size_t none = argmax::none;

  using path = argmax::value;
  struct young_run {
    std::uint64_t start;
    path own;
  };
  struct waiting_runs {
    std::size_t delay;
    std::size_t slot = 0;  ///< The position, modulo `delay`.
    /// For each of the last `delay` letters: the paths that enter there, and its matrix. Those from
    /// before the last multiple of `delay` hold their product up to there.
    std::vector<path> entering;
    std::vector<double> matrices;
    std::vector<double> recent;  ///< The product since that multiple.
    /// In their place, for each state: runs that ascend in both start and score.
    std::vector<std::vector<young_run>> young, older;
  };

  void step_tag(std::size_t tag, const double* scores);
  void slide_window(auto size, waiting_runs& waiting, const run_moves::tag_moves& tag,
                    const double* scores);
  path age_runs(waiting_runs& waiting, std::size_t place, const run_moves::state_moves& own,
                const std::vector<std::vector<young_run>>& sources, double score, path entering);
  void collect_garbage();

  const run_moves* moves_;
  contig chain_;
  std::uint64_t position_ = 0;
  std::vector<waiting_runs> waiting_;
  /// The best path to each state, among those whose last run is long enough: before the letter at
  /// `position_`, and after it.
  std::vector<path> paths_, next_;
  run_list runs_;
  std::vector<path> arriving_, spare_paths_;
  std::vector<double> spare_row_;
  std::vector<young_run> merged_;
};

}  // namespace

run_moves::run_moves(const automaton& moves, const tags& all,
                     std::span<const std::uint64_t> shortest)
    : all(all), states(moves.size()) {
  const edge_walk forward(moves, direction::forward, {arithmetic::tropical});
  const edge_walk backward(moves, direction::backward, {arithmetic::tropical});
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
    tag.emitting = tag.states.size();
    if (tag.shortest > 1 && !silent.empty()) stay_through_silent_states(tag);
    for (state_moves& own : tag.states) {
      for (const auto [from, weight] : own.staying) {
        const auto source = std::ranges::lower_bound(tag.states, from, {}, &state_moves::state);
        own.inner.push_back({static_cast<std::size_t>(source - tag.states.begin()), weight});
      }
      tag.inner_count += own.inner.size();
    }
  }
}

/// The tag gets a copy of each silent state that lies on a way between two of its own.
void run_moves::stay_through_silent_states(tag_moves& tag) {
  std::vector<bool> leads_in(all.of_states.size());
  const auto mark_sources = [&](const state_moves& own) {
    for (const arc& each : own.entering) leads_in[each.from] = true;
  };
  std::ranges::for_each(tag.states, mark_sources);
  for (const state_moves& own : silent | std::views::reverse) {
    if (leads_in[own.state]) mark_sources(own);
  }
  std::vector<std::size_t> within(all.of_states.size(), absent);
  for (const state_moves& own : tag.states) within[own.state] = own.state;
  const auto arcs_within = [&](const state_moves& own) {
    std::vector<arc> arcs;
    for (const auto [from, weight] : own.entering) {
      if (within[from] != absent) arcs.push_back({within[from], weight});
    }
    return arcs;
  };
  for (const state_moves& own : silent) {
    if (!leads_in[own.state]) continue;
    if (std::vector<arc> arcs = arcs_within(own); !arcs.empty())
      tag.states.push_back({.state = within[own.state] = states++, .staying = std::move(arcs)});
  }
  for (state_moves& own : tag.states) {
    for (const arc& each : arcs_within(own)) own.staying.push_back(each);
  }
}

std::unique_ptr<segment_search> segment_search::start(const run_moves& moves, const contig& chain) {
  if (lane_search::suits(moves)) return std::make_unique<lane_search>(moves, chain);
  return std::make_unique<window_search>(moves, chain);
}

window_search::window_search(const run_moves& moves, const contig& chain)
    : moves_(&moves),
      chain_(chain),
      waiting_(moves.of_tags.size()),
      paths_(moves.states, argmax::zero()),
      next_(paths_),
      arriving_(paths_),
      spare_paths_(paths_),
      spare_row_(moves.states) {
  constexpr std::uint64_t largest_window = std::uint64_t{1} << 27;
  for (std::size_t tag = 0; tag < waiting_.size(); ++tag) {
    waiting_runs& waiting = waiting_[tag];
    const std::size_t size = moves.of_tags[tag].states.size();
    waiting.delay = moves.of_tags[tag].delay_in(chain);
    if (waiting.delay == 0) continue;
    if (size > 1 && (4 * size * size * size > waiting.delay * moves.of_tags[tag].inner_count ||
                     waiting.delay * size * size > largest_window)) {
      waiting.young.resize(size);
      waiting.older.resize(size);
      continue;
    }
    waiting.entering.assign(waiting.delay * size, argmax::zero());
    waiting.matrices.resize(waiting.delay * size * size);
    waiting.recent.resize(size * size);
  }
}

void window_search::step_tag(std::size_t tag, const double* scores) {
  waiting_runs& waiting = waiting_[tag];
  const run_moves::tag_moves& moves = moves_->of_tags[tag];
  const std::size_t size = moves.states.size();
  path* const window = waiting.entering.empty() ? nullptr : &waiting.entering[waiting.slot * size];
  if (window && size == 1) {
    slide_window(std::integral_constant<std::size_t, 1>(), waiting, moves, scores);
  } else if (window && size == 2) {
    slide_window(std::integral_constant<std::size_t, 2>(), waiting, moves, scores);
  } else if (window) {
    slide_window(size, waiting, moves, scores);
  }
  waiting.young.swap(waiting.older);
  for (std::size_t k = 0; k < moves.emitting; ++k) {
    const run_moves::state_moves& own = moves.states[k];
    const path letter{scores[own.state], none};
    path arriving = argmax::times(
        position_ == 0 ? path{own.start, none} : best_of(own.entering, paths_.data()), letter);
    path& best = next_[own.state] = argmax::times(best_of(own.staying, paths_.data()), letter);
    if (window) {
      window[k] = std::exchange(arriving, arriving_[k]);
    } else if (waiting.delay > 0) {
      arriving = age_runs(waiting, k, own, waiting.older, letter.score, arriving);
    }
    // Which of the two wins is too hard to predict for a branch.
    const std::size_t run =
        runs_.add({position_ - waiting.delay, tag, arriving.witness}, arriving.score > best.score);
    best = argmax::plus(best, {arriving.score, run});
  }
  for (std::size_t k = moves.emitting; k < size; ++k) {
    const run_moves::state_moves& own = moves.states[k];
    next_[own.state] = best_of(own.staying, next_.data());
    if (window) {
      window[k] = best_of(own.inner, window);
    } else if (waiting.delay > 0) {
      age_runs(waiting, k, own, waiting.young, 0, argmax::zero());
    }
  }
}

/// Carries the young runs into a state, and returns the one that has just become long enough.
window_search::path window_search::age_runs(waiting_runs& waiting, std::size_t place,
                                            const run_moves::state_moves& own,
                                            const std::vector<std::vector<young_run>>& sources,
                                            double score, path entering) {
  merged_.clear();
  for (const auto [from, weight] : own.inner) {
    for (const auto& [start, run] : sources[from])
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
void window_search::slide_window(auto size, waiting_runs& waiting, const run_moves::tag_moves& tag,
                                 const double* scores) {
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
    for (const auto [k, weight] : tag.states[j].inner) {
      if (j < tag.emitting) {
        matrix[k * size + j] = weight + scores[tag.states[j].state];
        continue;
      }
      for (std::size_t row = 0; row < area; row += size)
        matrix[row + j] = std::max(matrix[row + j], matrix[row + k] + weight);
    }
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

void window_search::add(std::span<const double> rows) {
  const std::size_t row_size = moves_->all.of_states.size();
  for (std::size_t at = 0; at < rows.size(); at += row_size, ++position_) {
    if (runs_.is_crowded()) collect_garbage();
    for (std::size_t tag = 0; tag < waiting_.size(); ++tag) step_tag(tag, &rows[at]);
    for (const run_moves::state_moves& own : moves_->silent)
      next_[own.state] = best_of(own.entering, next_.data());
    paths_.swap(next_);
  }
}

void window_search::collect_garbage() {
  runs_.collect_garbage([&](const auto& visit) {
    const auto visit_path = [&](path& each) { visit(each.witness); };
    std::ranges::for_each(paths_, visit_path);
    for (waiting_runs& waiting : waiting_) {
      std::ranges::for_each(waiting.entering, visit_path);
      for (std::vector<young_run>& runs : waiting.young)
        std::ranges::for_each(runs, visit_path, &young_run::own);
    }
  });
}

std::vector<segment> window_search::finish() {
  path best = argmax::zero();
  for (const run_moves::tag_moves& tag : moves_->of_tags) {
    for (const run_moves::state_moves& own : tag.states) {
      const path& last = paths_[own.state];
      best = argmax::plus(best, {last.score + own.finish, last.witness});
    }
  }
  return runs_.segments(moves_->all, chain_, best.witness);
}

}  // namespace dnadice::hmm
