#include "dnadice/align/sweep/row_scan.hpp"

#include <algorithm>
#include <limits>

#include "dnadice/semiring/tropical.hpp"
#include "dnadice/support/simd/aligned.hpp"
#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/align/sweep/row_scan.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/align/sweep/lane_scores-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {
namespace {

using align::row_scan;
using align::scan_width;

/// Scores are relative to the top left corner.
template <class T>
class row_scanner {
 public:
  explicit row_scanner(const row_scan& job)
      : job_(job),
        base_(job.rules.border(0, job.left).diagonal),
        space_(job.rules.weights.space),
        open_(job.rules.weights.gap + space_),
        local_(job.rules.ends == align::mode::local) {
    thread_local aligned_vector<T> memory((3 + align::scored_letters.size()) * scan_width);
    above_ = reinterpret_cast<edge*>(memory.data());
    profile_ = reinterpret_cast<lanes*>(memory.data() + 3 * scan_width);
    load_profile(memory.data() + 2 * scan_width);
    load_top();
  }

  std::int64_t run() {
    lanes peak(nothing);
    for (std::size_t row = 0; row < job_.entering.size(); ++row) {
      const lanes* const scores = profile_ + align::letter_index(job_.pair.query[row]) * length;
      local_ ? sweep_row<true>(scores, peak) : sweep_row<false>(scores, peak);
      join_lanes(row);
    }
    lanes crossing = lanes::load(crossing_.data());
    for (std::size_t c = 0; !local_ && c < length; ++c, crossing = crossing - lanes(space_))
      peak = max(peak, max(above_[c].diagonal, crossing));
    return base_ + std::ranges::max(each_lane(peak));
  }

 private:
  using lanes = pack<T>;
  using edge = grid::edge<lanes>;
  using best = bounded_tropical<lanes>;
  using by_lane = std::array<T, lanes::size>;
  static constexpr std::size_t length = scan_width / lanes::size;

  static by_lane each_lane(const lanes& values) {
    by_lane all;
    values.store(all.data());
    return all;
  }

  void load_profile(T* codes) {
    const std::string_view letters = job_.pair.target.substr(job_.left, scan_width);
    for (std::size_t c = 0; c < length; ++c) {
      for (std::size_t lane = 0; lane < lanes::size; ++lane)
        codes[c * lanes::size + lane] = align::letter_index(letters[lane * length + c]);
    }
    const align::letter_set others =
        job_.rules.ambiguous_is_filling ? 0 : align::letters_in(letters) & ~align::four_bases;
    for_each_letter(job_.query_letters, [&](int letter) {
      for (std::size_t c = 0; c < length; ++c)
        profile_[letter * length + c] =
            row_scores(job_.rules, letter, lanes::load(codes + c * lanes::size), others);
    });
  }

  void load_top() {
    const auto top = [&](std::size_t column) {
      return static_cast<T>(job_.rules.border(0, job_.left + column).diagonal - base_);
    };
    by_lane first;
    for (std::size_t lane = 0; lane < lanes::size; ++lane) {
      corners_[lane] = top(lane * length);
      first[lane] = top(lane * length + 1);
      crossing_[lane] = static_cast<T>(first[lane] - open_);
    }
    const lanes slope(top(2) - top(1));
    lanes score = lanes::load(first.data());
    for (std::size_t c = 0; c < length; ++c, score = score + slope)
      above_[c] = {score, score - lanes(open_)};
  }

  // Inlined, its sums would live on the stack.
  template <bool Local>
  HWY_NOINLINE HWY_FLATTEN void sweep_row(const lanes* scores, lanes& peak_so_far) {
    lanes peak = peak_so_far;
    const lanes floor = best::one();
    const grid::affine_gaps<best> gaps{lanes(-open_), lanes(-space_)};
    edge* const above = above_;
    lanes diagonal = lanes::load(corners_.data());
    lanes crossing = lanes::load(crossing_.data());
    lanes across(nothing + space_);
    for (std::size_t c = 0; c < length; ++c, crossing = crossing + gaps.space) {
      const edge entering{max(above[c].diagonal, crossing),
                          max(above[c].gap, crossing + gaps.open)};
      const grid::by_state<lanes> next =
          grid::cell<best>(diagonal, entering.gap, across, scores[c], gaps,
                           [&]([[maybe_unused]] const auto& last, [[maybe_unused]] auto& onward) {
                             if constexpr (Local) {
                               peak = max(peak, last[grid::match]);
                               onward[grid::match] = max(onward[grid::match], floor);
                             }
                           });
      above[c] = {next[grid::match], next[grid::insertion]};
      diagonal = entering.diagonal;
      across = next[grid::deletion];
    }
    peak_so_far = peak;
    across.store(opened_.data());
  }

  void join_lanes(std::size_t row) {
    const by_lane last = each_lane(above_[length - 1].diagonal);
    const std::int64_t through = space_ * static_cast<std::int64_t>(length - 1);
    const std::int64_t entering = job_.entering[row].gap - base_;
    std::int64_t diagonal = job_.entering[row].diagonal - base_;
    std::int64_t deletion = entering;
    std::int64_t opened_here = INT64_MIN / 2;
    for (std::size_t lane = 0; lane < lanes::size; ++lane) {
      corners_[lane] = static_cast<T>(diagonal);
      crossing_[lane] = static_cast<T>(deletion);
      diagonal = std::max<std::int64_t>(last[lane], deletion - through);
      deletion = std::max<std::int64_t>(opened_[lane], deletion - through - space_);
      opened_here = std::max<std::int64_t>(opened_[lane], opened_here - through - space_);
    }
    job_.leaving[row] = {base_ + diagonal, base_ + deletion};
    job_.opened[row] = opened_here == deletion ? 1 : 0;
  }

  static constexpr T nothing = std::numeric_limits<T>::lowest();

  const row_scan& job_;
  std::int64_t base_;
  std::int64_t space_;
  std::int64_t open_;
  bool local_;
  edge* above_;       ///< Out of the last row, without the deletions that cross into a lane.
  lanes* profile_;    ///< By the query's letter, then by column.
  by_lane corners_;   ///< The last row's diagonal from the column before each lane.
  by_lane opened_;    ///< The best deletion that opens in each lane and leaves it.
  by_lane crossing_;  ///< The last row's deletion into each lane.
};

}  // namespace

HWY_FLATTEN std::int64_t scan_rows(const row_scan& job) {
  if (job.rules.score_bytes(job.entering.size(), scan_width) == 2)
    return row_scanner<std::int16_t>(job).run();
  return row_scanner<std::int32_t>(job).run();
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice {

HWY_EXPORT(scan_rows);

std::int64_t align::row_scan::run() const { return HWY_DYNAMIC_DISPATCH(scan_rows)(*this); }

}  // namespace dnadice
#endif
