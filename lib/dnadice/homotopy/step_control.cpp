#include "dnadice/homotopy/step_control.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace dnadice::homotopy {
namespace {

/// What a step aims at: the prediction's error, and the ratio of two corrections.
constexpr double aimed_error = 0.02, aimed_contraction = 0.02;
/// A step that misses either by this factor may have jumped to another path.
constexpr double slack = 8;

struct resolution {
  double noise;    ///< A correction this short has converged.
  double least_t;  ///< A path to a singular end would shorten t for ever.
};

resolution resolution_of(precision digits) {
  constexpr std::array<resolution, 3> all{{{1e-9, 1e-14}, {1e-14, 1e-30}, {1e-22, 1e-40}}};
  return all[static_cast<std::size_t>(digits)];
}

}  // namespace

bool step_control::judge(const step_report& step) {
  ++steps_;
  const double noise = resolution_of(digits_).noise;
  const bool converges = step.first <= slack * daring_ * aimed_error &&
                         step.second <= slack * daring_ * aimed_contraction * step.first + noise &&
                         step.last <= 0.1 * step.second + noise;
  const bool at_end = next_t() == 0;
  if (!converges || !std::isfinite(step.after)) {
    // With no step to shorten, nothing can be mended.
    rejections_ += share_ == 0 ? 100 : 1;
    share_ *= 0.4;
    trust_ = share_ / radius_;
    return false;
  }
  t_ = next_t();
  rejections_ = 0;
  if (t_ < mark_ / 2) {
    mark_ = t_;
    marked_ = steps_;
  }
  arrived_ = at_end && step.last <= noise;

  double excess = step.first / aimed_error;
  if (step.second > 10 * step.last + noise) {
    excess = std::max(excess, step.second / step.first / aimed_contraction);
  }
  // The prediction's error grows as the sixth power of the step.
  if (share_ > 0) trust_ *= std::min(2.0, std::pow(excess / daring_ + 1e-9, -1.0 / 6));
  trust_ = std::min(trust_, 0.75 * std::pow(daring_, 0.25));
  radius_ = step.after > 0.125 * step.before ? std::max(step.before / step.after, 1e-15) : 8;
  share_ = at_end ? 0 : std::min(longest_, trust_ * radius_);
  return true;
}

bool step_control::finished() const {
  const bool creeps =
      t_ > 0 && (t_ < resolution_of(digits_).least_t || (steps_ > 0 && share_ < 1e-14));
  // Rounding errors can hold a path to tiny steps that are all accepted.
  const double patience = 1 / std::sqrt(daring_);
  const bool dawdles = static_cast<double>(steps_ - marked_) > (t_ < 0.01 ? 60 : 250) * patience ||
                       static_cast<double>(steps_) > 1000 * patience;
  return arrived_ || creeps || dawdles || rejections_ > 7;
}

}  // namespace dnadice::homotopy
