#pragma once

#include <cstddef>
#include <cstdint>

namespace dnadice::homotopy {

enum class precision : std::uint8_t { doubles, double_doubles, quad_doubles };

/// The weighted lengths that one attempted step yields.
struct step_report {
  double first, second, last;  ///< Of Newton's corrections.
  double before, after;        ///< Of the last two Taylor coefficients.
};

/// Accepts or rejects the steps of one path, and chooses the next. The first has length zero.
class step_control {
 public:
  step_control() = default;
  step_control(double t, bool lands, precision digits, double daring)
      : t_(t), longest_(lands ? 1 : 0.9), daring_(daring), digits_(digits) {}

  /// The share of the remaining way that the next step takes.
  double share() const { return share_; }
  double next_t() const { return t_ * (1 - share_); }
  /// Whether the step is accepted.
  bool judge(const step_report& step);

  double t() const { return t_; }
  std::size_t steps() const { return steps_; }
  bool arrived() const { return arrived_; }
  bool finished() const;

 private:
  double t_ = 1, share_ = 0, longest_ = 1, daring_ = 1;
  double radius_ = 1;   ///< The distance to the nearest singularity, as a share.
  double trust_ = 0.3;  ///< How much of that a step covers.
  std::size_t steps_ = 0, rejections_ = 0;
  double mark_ = 1;  ///< The value of t after `marked_` steps. It moves on whenever t has halved.
  std::size_t marked_ = 0;
  precision digits_ = precision::doubles;
  bool arrived_ = false;
};

}  // namespace dnadice::homotopy
