#include "dnadice/counts/linear/centres.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/support/simd/aligned.hpp"
#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/counts/linear/centres.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/support/simd/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::counts::HWY_NAMESPACE {

/// As many lanes on every processor, and no fused operations: the results are the same on all.
using chamber_lanes = dnadice::HWY_NAMESPACE::pack<double, 8>;

/// Newton's method for as many chambers as there are lanes.
class chamber_newton {
 public:
  explicit chamber_newton(const potential& sum)
      : sum_(sum), size_(sum.unknowns), numbers_(2 * sum.point_size() + size_ * size_) {}

  /// Spare lanes repeat the last point.
  void centre(std::span<double> points) {
    const std::size_t width = sum_.point_size();
    const std::size_t count = points.size() / width;
    double lanes[chamber_lanes::size];
    for (std::size_t i = 0; i < width; ++i) {
      for (std::size_t k = 0; k < chamber_lanes::size; ++k)
        lanes[k] = points[std::min(k, count - 1) * width + i];
      values()[i] = chamber_lanes::load(lanes);
    }
    for (int steps = 0; steps < 200; ++steps) {
      differentiate();
      solve();
      advance().store(lanes);
      if (std::ranges::none_of(lanes, [](double change) { return change > 1e-8; })) break;
    }
    for (std::size_t i = 0; i < width; ++i) {
      values()[i].store(lanes);
      for (std::size_t k = 0; k < count; ++k) points[k * width + i] = lanes[k];
    }
  }

 private:
  chamber_lanes* values() { return numbers_.data(); }
  /// For each form its reciprocal, and later its change; then the gradient, and later the step.
  chamber_lanes* changes() { return values() + sum_.point_size(); }
  chamber_lanes* step() { return changes() + sum_.forms.size(); }
  chamber_lanes* hessian_row(std::size_t row) { return step() + size_ * (row + 1); }

  /// The gradient, and the lower half of minus the Hessian.
  void differentiate() {
    std::fill_n(step(), size_ * (size_ + 1), chamber_lanes(0));
    for (std::size_t i = 0; i < sum_.forms.size(); ++i) {
      const potential::weighted_form& form = sum_.forms[i];
      const chamber_lanes reciprocal = changes()[i] = chamber_lanes(1) / values()[i];
      const chamber_lanes force = chamber_lanes(form.weight) * reciprocal;
      for (const potential::entry& a : form.entries) {
        const chamber_lanes part = force * chamber_lanes(a.coefficient);
        step()[a.unknown] = step()[a.unknown] + part;
        const chamber_lanes bend = part * reciprocal;
        chamber_lanes* row = hessian_row(a.unknown);
        for (const potential::entry* b = form.entries.data(); b <= &a; ++b)
          row[b->unknown] = row[b->unknown] + bend * chamber_lanes(b->coefficient);
      }
    }
  }

  /// Gaussian elimination from the last unknown, which needs the lower half alone.
  void solve() {
    chamber_lanes* x = step();
    for (std::size_t k = size_; k-- > 0;) {
      chamber_lanes* last = hessian_row(k);
      last[k] = chamber_lanes(1) / last[k];
      for (std::size_t i = 0; i < k; ++i) {
        const chamber_lanes share = last[i] * last[k];
        chamber_lanes* row = hessian_row(i);
        for (std::size_t j = 0; j <= i; ++j) row[j] = row[j] - share * last[j];
        x[i] = x[i] - share * x[k];
      }
    }
    for (std::size_t k = 0; k < size_; ++k) {
      const chamber_lanes* row = hessian_row(k);
      chamber_lanes rest = x[k];
      for (std::size_t j = 0; j < k; ++j) rest = rest - row[j] * x[j];
      x[k] = rest * row[k];
    }
  }

  /// Takes the step as far as climb.cpp does, and returns the largest relative change of a form.
  chamber_lanes advance() {
    const chamber_lanes zero(0);
    chamber_lanes fall = zero;
    chamber_lanes rise = zero;
    for (std::size_t i = 0; i < sum_.forms.size(); ++i) {
      chamber_lanes change = zero;
      for (const auto& [unknown, coefficient] : sum_.forms[i].entries)
        change = change + step()[unknown] * chamber_lanes(coefficient);
      const chamber_lanes relative = change * changes()[i];
      fall = max(fall, zero - relative);
      rise = max(rise, relative);
      changes()[i] = change;
    }
    const chamber_lanes length = chamber_lanes(1) / (chamber_lanes(1) + fall);
    for (std::size_t i = 0; i < sum_.point_size(); ++i)
      values()[i] = values()[i] + length * changes()[i];
    return max(fall, rise);
  }

  const potential& sum_;
  std::size_t size_;
  aligned_vector<chamber_lanes> numbers_;
};

HWY_FLATTEN void centre_in_lanes(const potential& sum, std::span<double> points) {
  chamber_newton newton(sum);
  const std::size_t group = chamber_lanes::size * sum.point_size();
  for (std::size_t first = 0; first < points.size(); first += group)
    newton.centre(points.subspan(first, std::min(group, points.size() - first)));
}

}  // namespace dnadice::counts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice::counts {

HWY_EXPORT(centre_in_lanes);

void centre_points(const potential& sum, std::span<double> points) {
  HWY_DYNAMIC_DISPATCH(centre_in_lanes)(sum, points);
}

}  // namespace dnadice::counts
#endif
