// The path tracker: a Padé predictor and a strict Newton corrector, after Timme (2021) and Telen,
// Van Barel and Verschelde (2020). Each lane takes the next path as soon as its own has ended.

#if defined(DNADICE_HOMOTOPY_TRACK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_HOMOTOPY_TRACK_INL
#undef DNADICE_HOMOTOPY_TRACK_INL
#else
#define DNADICE_HOMOTOPY_TRACK_INL
#endif

#include <algorithm>
#include <functional>

#include "dnadice/homotopy/newton-inl.hpp"
#include "dnadice/homotopy/step_control.hpp"
#include "dnadice/homotopy/track.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::homotopy::HWY_NAMESPACE {

template <class Real>
class tracker {
 public:
  using number = complex_lanes<Real>;

  tracker(const compiled_family& system, precision digits, double daring)
      : size_(system.unknowns),
        parameters_(system.parameters),
        newton_(system, system.tracking),
        series_((taylor_order + 1) * size_, number(scalar{})),
        arcs_(3 * parameters_, number(scalar{})),
        digits_(digits),
        daring_(daring) {}

  /// `next` gives null when no path is left.
  void follow(const std::function<path*()>& next) {
    for (;;) {
      bool busy = false;
      for (std::size_t lane = 0; lane < lanes::size; ++lane) {
        if (paths_[lane] == nullptr) load(lane, next());
        busy |= paths_[lane] != nullptr;
      }
      if (!busy) return;
      step();
    }
  }

 private:
  number* series(std::size_t order) { return &series_[order * size_]; }

  void load(std::size_t lane, path* job) {
    if (job == nullptr) return;
    paths_[lane] = job;
    controls_[lane] = step_control(job->t, job->lands, digits_, daring_);
    for (std::size_t i = 0; i < series_.size(); ++i) {
      series_[i].set(lane, i < size_ ? job->x[i] : 0);
    }
    pole_.set(lane, 0);
    for (std::size_t i = 0; i < parameters_; ++i) {
      arcs_[3 * i].set(lane, job->along->end[i]);
      arcs_[3 * i + 1].set(lane, job->along->tangent[i]);
      arcs_[3 * i + 2].set(lane, job->along->bend[i]);
    }
  }

  void unload(std::size_t lane) {
    path& job = *std::exchange(paths_[lane], nullptr);
    for (std::size_t i = 0; i < size_; ++i) job.x[i] = series(0)[i].at(lane);
    for (std::size_t i = 0; i < size_ && digits_ == precision::quad_doubles; ++i) {
      job.rest.push_back(series(0)[i].rest(lane));
    }
    job.t = controls_[lane].t();
    job.arrived = controls_[lane].arrived();
    job.steps += controls_[lane].steps();
  }

  /// Sets q and its coefficients in s, where t·(1 − s) is the time: s = 1 is the end of the arc.
  HWY_NOINLINE void move_parameters(const lanes& t) {
    const number back{Real(negated(t)), Real(lanes(0))};
    for (std::size_t i = 0; i < parameters_; ++i) {
      const number bend = arcs_[3 * i + 2] * back, slope = arcs_[3 * i + 1] - bend;
      newton_.q(0)[i] = arcs_[3 * i] - slope * back;
      newton_.q(1)[i] = (slope - bend) * back;
      newton_.q(2)[i] = bend * back;
    }
  }

  /// The Taylor polynomial, its last term continued as a geometric series towards the nearest pole.
  HWY_NOINLINE void predict(const lanes& s) {
    const number back{Real(negated(s)), Real(lanes(0))};
    number denominator(scalar{1});
    add_product(denominator, pole_, back);
    const number tail = reciprocal(denominator);
    for (std::size_t i = 0; i < size_; ++i) {
      number value = series(taylor_order)[i] * tail;
      for (std::size_t order = taylor_order; order-- > 0;) value = series(order)[i] - value * back;
      newton_.x()[i] = value;
    }
  }

  /// The ratio of the last two coefficients, fitted over all unknowns: one over that pole.
  HWY_NOINLINE number nearest_pole() {
    number overlap(scalar{});
    lanes norm(0x1p-600);
    for (std::size_t i = 0; i < size_; ++i) {
      const number before = scaled(newton_.x(taylor_order - 1)[i], newton_.weight(i));
      add_product(overlap, number{before.re, negated(before.im)},
                  scaled(newton_.x(taylor_order)[i], newton_.weight(i)));
      add_product(norm, leading(before.re), leading(before.re));
      add_product(norm, leading(before.im), leading(before.im));
    }
    return scaled(overlap, inverse(norm));
  }

  void step() {
    lane_values shares, times, accepted{};
    for (std::size_t lane = 0; lane < lanes::size; ++lane) {
      shares[lane] = controls_[lane].share();
      times[lane] = controls_[lane].next_t();
    }
    predict(lanes::load(shares.data()));
    move_parameters(lanes::load(times.data()));

    // Three corrections share one Jacobian; the fourth has the one that the expansion needs.
    newton_.linearise();
    const auto first = values_of(newton_.correct());
    newton_.evaluate();
    const auto second = values_of(newton_.correct());
    newton_.evaluate();
    newton_.correct();
    newton_.linearise();
    const auto last = values_of(newton_.correct(true));
    const auto before = values_of(newton_.length(newton_.x(taylor_order - 1)));
    const auto after = values_of(newton_.length(newton_.x(taylor_order)));

    for (std::size_t lane = 0; lane < lanes::size; ++lane) {
      if (paths_[lane] == nullptr) continue;
      accepted[lane] =
          controls_[lane].judge({first[lane], second[lane], last[lane], before[lane], after[lane]});
    }
    keep(below(lanes(0), lanes::load(accepted.data())));
    for (std::size_t lane = 0; lane < lanes::size; ++lane) {
      if (paths_[lane] != nullptr && controls_[lane].finished()) unload(lane);
    }
  }

  void keep(lane_mask accepted) {
    for (std::size_t order = 0; order <= taylor_order; ++order) {
      for (std::size_t i = 0; i < size_; ++i) {
        series(order)[i] = choose(accepted, newton_.x(order)[i], series(order)[i]);
      }
    }
    pole_ = choose(accepted, nearest_pole(), pole_);
  }

  std::size_t size_, parameters_;
  newton_lanes<Real> newton_;
  std::vector<number> series_;  ///< The expansion at the last accepted point.
  std::vector<number> arcs_;
  number pole_{scalar{}};
  std::array<path*, lanes::size> paths_{};
  std::array<step_control, lanes::size> controls_;
  precision digits_;
  double daring_;
};

}  // namespace dnadice::homotopy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
