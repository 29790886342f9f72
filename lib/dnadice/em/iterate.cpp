#include "dnadice/em/iterate.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dnadice/em/lbfgs.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::em {
namespace {

/// Parameters, and the shape of the objective around them in their logarithms.
struct point : step {
  parameters at;
  std::vector<double> preconditioner;

  point(const problem& task, parameters where)
      : step(task.update(where)), at(std::move(where)), preconditioner(at.size()) {
    if (counts.empty()) counts = next;
    gradient.resize(at.size());
    for (std::size_t k = 0; k < at.size(); ++k) {
      if (!moves(k)) continue;
      preconditioner[k] = 1 / counts[k];
      if (!has_m_step()) continue;
      // With this preconditioner, a step without curvature is the M-step itself.
      const double ratio = at[k] / next[k];
      gradient[k] = counts[k] * (1 - ratio);
      if (std::abs(1 - ratio) > 1e-6) preconditioner[k] = -std::log(ratio) / gradient[k];
    }
  }

  bool has_m_step() const { return !next.empty(); }
  /// What has all but vanished is left to the M-step, because its logarithm has no optimum.
  bool moves(std::size_t k) const {
    return at[k] > 1e-100 && counts[k] > 1e-100 && (!has_m_step() || next[k] > 1e-100);
  }
  const parameters& best() const { return has_m_step() ? next : at; }
};

/// Proposes each next point from the best so far, and learns from how it scored.
class accelerator {
 public:
  explicit accelerator(const problem& task) : task_(task) {}

  /// Whether the next proposal is the M-step, which cannot lose.
  bool is_plain(const point& here) const {
    return here.has_m_step() && memory_.empty() && length_ == 1;
  }

  parameters propose(const point& here) const {
    constexpr double largest_log_change = 1.5;
    if (is_plain(here)) return here.next;
    const std::vector<double> direction = memory_.step(here.gradient, here.preconditioner);
    parameters trial = here.best();
    for (std::size_t k = 0; k < trial.size(); ++k) {
      if (here.moves(k))
        trial[k] = here.at[k] * std::exp(std::clamp(length_ * direction[k], -largest_log_change,
                                                    largest_log_change));
    }
    task_.normalise(trial);
    return trial;
  }

  void learn(const point& here, const point& there, bool gained) {
    std::vector<double> move(here.at.size());
    std::vector<double> gradient_change(here.at.size());
    for (std::size_t k = 0; k < move.size(); ++k) {
      if (!here.moves(k) || !there.moves(k)) continue;
      move[k] = std::log(there.at[k] / here.at[k]);
      gradient_change[k] = here.gradient[k] - there.gradient[k];
    }
    const bool concave = memory_.learn(std::move(move), std::move(gradient_change));
    losses_ = gained ? 0 : losses_ + 1;
    if (gained) {
      length_ = concave ? std::min(1.0, 2 * length_) : 2 * length_;
    } else if (losses_ == (here.has_m_step() ? 2 : 4)) {
      memory_.forget();
      length_ = here.has_m_step() ? 1 : length_ / 2;
    } else {
      length_ = std::min(length_, 1.0) / 2;
    }
  }

 private:
  const problem& task_;
  lbfgs memory_;
  double length_ = 1;
  std::size_t losses_ = 0;
};

}  // namespace

fit iterate(const problem& task, parameters start, const options& settings) {
  fit result{std::move(start)};
  if (settings.iterations == 0) return result;
  accelerator steps(task);
  point here(task, result.best);
  // One accelerated step may gain little by chance.
  const std::size_t patience = settings.accelerate ? 3 : 1;
  result.objectives.push_back(here.objective);
  for (std::size_t small_gains = 0;;) {
    result.objective = here.objective;
    result.best = here.best();
    result.converged = settings.tolerance > 0 && small_gains == patience;
    if (settings.on_iteration) settings.on_iteration(result);
    if (result.converged || result.objectives.size() == settings.iterations) return result;

    check_stop();
    const bool plain = steps.is_plain(here);
    point there(task, steps.propose(here));
    result.objectives.push_back(there.objective);
    const double gain = there.objective - here.objective;
    const bool gained = plain || gain >= 0;
    small_gains =
        std::abs(gain) <= settings.tolerance * std::abs(here.objective) ? small_gains + 1 : 0;
    if (settings.accelerate || !here.has_m_step()) steps.learn(here, there, gained);
    if (gained) here = std::move(there);
  }
}

}  // namespace dnadice::em
