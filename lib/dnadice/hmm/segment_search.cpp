#include "dnadice/hmm/segment_search.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/kernel/chain.hpp"
#include "dnadice/semiring/tropical.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

/// The tropical semiring on paths that remember their runs. The first of equals wins.
template <class Path>
struct remembering {
  using value = Path;
  static value zero() { return {-HUGE_VAL, SIZE_MAX}; }
  static value one() { return {0, SIZE_MAX}; }
  static value plus(const value& a, const value& b) { return b.score > a.score ? b : a; }
  static value times(const value& a, const value& b) {
    return {a.score + b.score, std::min(a.last_run, b.last_run)};
  }

  static value best(const auto& sources, const std::vector<Path>& before, const double* column,
                    std::size_t size) {
    return chain_step<remembering>(
        sources, [&](std::size_t i) { return before[i]; },
        [&](std::size_t i) { return value{column[i * size], SIZE_MAX}; });
  }
};

}  // namespace

segment_search::segment_search(const std::vector<std::size_t>& labels,
                               std::span<const std::uint64_t> shortest, const contig& chain)
    : chain_(chain),
      groups_(shortest.size()),
      paths_(labels.size(), remembering<path>::zero()),
      next_(paths_) {
  constexpr std::uint64_t largest_window = std::uint64_t{1} << 27;
  for (std::size_t label = 0; label < groups_.size(); ++label) {
    label_states& group = groups_[label];
    for (std::size_t state = 0; state < labels.size(); ++state)
      (labels[state] == label ? group.own : group.others).push_back(state);
    const std::size_t size = group.own.size();
    group.delay = std::clamp<std::uint64_t>(shortest[label], 1, chain.length) - 1;
    if (group.delay * size * size > largest_window) {
      throw error("the least length of a label with {} states is at most {}", size,
                  largest_window / (size * size));
    }
    group.entering.assign(group.delay * size, remembering<path>::zero());
    group.matrices.resize(group.delay * size * size);
    group.recent.resize(size * size);
  }
}

void segment_search::step(std::span<const double> edges) {
  for (std::size_t label = 0; label < groups_.size(); ++label) step_label(label, edges);
  std::swap(paths_, next_);
  ++position_;
  if (runs_.size() > run_limit_) collect_garbage();
}

void segment_search::step_label(std::size_t label, std::span<const double> edges) {
  using S = remembering<path>;
  label_states& group = groups_[label];
  const std::size_t size = group.own.size();
  const std::size_t slot = group.delay > 0 ? position_ % group.delay * size : 0;
  if (group.delay > 0) {
    arriving_.assign(&group.entering[slot], &group.entering[slot] + size);
    slide_window(group, edges);
  }
  const auto begin_run = [&](const path& entry) {
    runs_.push_back({position_, label, entry.last_run});
    return path{entry.score, runs_.size() - 1};
  };
  for (std::size_t k = 0; k < size; ++k) {
    const std::size_t state = group.own[k];
    const path stay = S::best(group.own, paths_, &edges[state], paths_.size());
    const path enter = position_ == 0 ? path{edges[state], none}
                       : group.others.empty()
                           ? S::zero()
                           : S::best(group.others, paths_, &edges[state], paths_.size());
    if (group.delay == 0) {
      next_[state] = enter.score > stay.score ? begin_run(enter) : stay;
    } else {
      group.entering[slot + k] = begin_run(enter);
      next_[state] = S::plus(stay, arriving_[k]);
    }
  }
}

/// Takes in this letter's matrix, and carries `arriving_` across the window that ends with it.
void segment_search::slide_window(label_states& group, std::span<const double> edges) {
  const std::size_t size = group.own.size();
  const std::size_t area = size * size;
  const std::size_t slot = position_ % group.delay;
  double* matrix = &group.matrices[slot * area];
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j)
      matrix[i * size + j] = edges[group.own[i] * paths_.size() + group.own[j]];
  }
  if (slot == 0) {
    std::copy_n(matrix, area, group.recent.begin());
  } else {
    multiply(group.recent.data(), matrix, size, group.recent.data());
  }
  if (slot + 1 < group.delay) carry(matrix + area);
  carry(group.recent.data());
  for (std::size_t k = slot; slot + 1 == group.delay && k > 0; --k, matrix -= area)
    multiply(matrix - area, matrix, size, matrix - area);
}

void segment_search::carry(const double* matrix) {
  const std::size_t size = arriving_.size();
  spare_paths_.resize(size);
  for (std::size_t j = 0; j < size; ++j)
    spare_paths_[j] = remembering<path>::best(all_states(size), arriving_, matrix + j, size);
  std::swap(arriving_, spare_paths_);
}

void segment_search::multiply(const double* left, const double* right, std::size_t size,
                              double* product) {
  if (spare_matrix_.size() < size) spare_matrix_.resize(size);
  for (std::size_t row = 0; row < size * size; row += size) {
    for (std::size_t i = 0; i < size; ++i) spare_matrix_[i] = left[row + i];
    for (std::size_t j = 0; j < size; ++j) {
      product[row + j] = chain_step<tropical<>>(
          all_states(size), [&](std::size_t i) { return spare_matrix_[i]; },
          [&](std::size_t i) { return right[i * size + j]; });
    }
  }
}

void segment_search::collect_garbage() {
  const auto for_roots = [&](const auto& visit) {
    for (path& each : paths_) visit(each.last_run);
    for (label_states& group : groups_) {
      for (path& each : group.entering) visit(each.last_run);
    }
  };
  std::vector<std::size_t> moved_to(runs_.size(), none);
  for_roots([&](std::size_t at) {
    for (; at != none && moved_to[at] == none; at = runs_[at].before) moved_to[at] = 0;
  });
  const auto follow = [&](std::size_t& at) { at = at == none ? none : moved_to[at]; };
  std::size_t kept = 0;
  for (std::size_t at = 0; at < runs_.size(); ++at) {
    if (moved_to[at] == none) continue;
    moved_to[at] = kept;
    follow((runs_[kept++] = runs_[at]).before);
  }
  for_roots(follow);
  runs_.resize(kept);
  run_limit_ = std::max(run_limit_, 4 * kept);
}

std::vector<segment> segment_search::finish() const {
  const path best = *std::ranges::max_element(paths_, {}, &path::score);
  std::vector<segment> segments;
  std::uint64_t end = position_;
  for (std::size_t at = std::isinf(best.score) ? none : best.last_run; at != none;
       at = runs_[at].before) {
    segments.push_back(
        {chain_.record, chain_.start + runs_[at].start, chain_.start + end, runs_[at].label});
    end = runs_[at].start;
  }
  std::ranges::reverse(segments);
  return segments;
}

}  // namespace dnadice::hmm
