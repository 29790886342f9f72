#include "dnadice/hmm/decoding/segment_search.hpp"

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

  static value best(const auto& sources, const auto& before, const double* column,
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
      next_(paths_),
      arriving_(paths_),
      spare_paths_(paths_),
      spare_row_(labels.size()) {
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

template <std::size_t Size>
void segment_search::step_label(std::size_t label, std::span<const double> edges) {
  using S = remembering<path>;
  label_states& group = groups_[label];
  const std::span<const std::size_t, Size> own(group.own);
  path* const entering =
      group.delay > 0 ? &group.entering[group.slot * own.size()] : arriving_.data();
  if (group.delay > 0) slide_window(group, own, edges);
  for (std::size_t k = 0; k < own.size(); ++k) {
    const double* column = &edges[own[k]];
    entering[k] = position_ == 0         ? path{*column, none}
                  : group.others.empty() ? S::zero()
                                         : S::best(group.others, paths_, column, paths_.size());
    path& best = next_[own[k]] = S::best(own, paths_, column, paths_.size());
    if (!(arriving_[k].score > best.score)) continue;
    runs_.push_back({position_ - group.delay, label, arriving_[k].last_run});
    best = {arriving_[k].score, runs_.size() - 1};
  }
}

/// Takes in this letter's matrix, and carries the oldest entries across the window into
/// `arriving_`.
void segment_search::slide_window(label_states& group, const auto own,
                                  std::span<const double> edges) {
  const std::size_t size = own.size();
  const std::size_t area = size * size;
  const auto carry = [&](const path* from, const double* matrix, std::vector<path>& to) {
    for (std::size_t j = 0; j < size; ++j)
      to[j] = remembering<path>::best(all_states(size), from, matrix + j, size);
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

  double* matrix = &group.matrices[group.slot * area];
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j)
      matrix[i * size + j] = edges[own[i] * paths_.size() + own[j]];
  }
  if (group.slot == 0) {
    std::copy_n(matrix, area, group.recent.begin());
  } else {
    multiply(group.recent.data(), matrix, group.recent.data());
  }
  const path* oldest = &group.entering[group.slot * size];
  const bool is_last = ++group.slot == group.delay;
  carry(is_last ? oldest : carry(oldest, matrix + area, spare_paths_), group.recent.data(),
        arriving_);
  if (!is_last) return;
  for (; --group.slot > 0; matrix -= area) multiply(matrix - area, matrix, matrix - area);
}

// Most labels have one state, and then all the small loops fall away.
[[gnu::flatten]] void segment_search::step(std::span<const double> edges) {
  for (std::size_t label = 0; label < groups_.size(); ++label) {
    groups_[label].own.size() == 1 ? step_label<1>(label, edges)
                                   : step_label<std::dynamic_extent>(label, edges);
  }
  std::swap(paths_, next_);
  ++position_;
  if (runs_.size() > run_limit_) collect_garbage();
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
