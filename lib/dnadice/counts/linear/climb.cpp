#include "dnadice/counts/linear/climb.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dnadice/counts/exact/pivot.hpp"
#include "dnadice/numeric/linear_algebra.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::counts {
namespace {

/// The change in a form per unit of a direction; 0 if its terms cancel to within rounding.
double rate_along(std::span<const double> form, std::span<const double> direction) {
  double rate = 0;
  double size = 0;
  for (std::size_t j = 0; j < direction.size(); ++j) {
    rate += form[j] * direction[j];
    size += std::abs(form[j] * direction[j]);
  }
  return std::abs(rate) <= 1e-15 * size ? 0 : rate;
}

/// Makes a form the coordinate of `column`, leaving every value as it is.
void make_coordinate(std::vector<std::vector<double>>& forms, std::size_t row, std::size_t column) {
  const double value = std::exchange(forms[row].back(), 0);
  pivot(forms, row, column);
  forms[row].back() = value;
}

/// An active-set method. A constraint that binds is made a coordinate and pinned at 0, so that a
/// face is a choice of columns, and a Lagrange multiplier is a partial derivative.
class active_set_method {
 public:
  active_set_method(position start, std::span<const double> counts)
      : start_values_(start.values(start.outcomes, start.constraints)),
        here_(std::move(start)),
        counts_(counts),
        pinned_(here_.forms[0].size() - 1) {}

  position run() {
    for (std::size_t steps = 0; steps < 1000 + 100 * pinned_.size(); ++steps) {
      check_stop();
      if (!newton_step() && !release_constraint()) {
        settle_on_near_constraints();
        return std::move(here_);
      }
    }
    throw error(
        "Newton's method did not converge; the model's coefficients may differ too much in size");
  }

 private:
  /// Newton's equations are the normal equations of  Σ u (1 − relative change in p)² → least.
  std::vector<double> newton_direction() const {
    std::vector<double> matrix;
    std::vector<double> right;
    for (std::size_t i = 0; i < here_.outcomes; ++i) {
      if (counts_[i] == 0) continue;
      right.push_back(std::sqrt(counts_[i]));
      const double scale = right.back() / here_.value(i);
      for (std::size_t j = 0; j < pinned_.size(); ++j)
        matrix.push_back(pinned_[j] ? 0 : scale * here_.forms[i][j]);
    }
    return least_squares(matrix, right);
  }

  /// The least and the greatest relative change in the probability of an observed outcome.
  std::pair<double, double> relative_changes(std::span<const double> direction) const {
    std::pair<double, double> range{0, 0};
    for (std::size_t i = 0; i < here_.outcomes; ++i) {
      if (counts_[i] == 0) continue;
      const double change = rate_along(here_.forms[i], direction) / here_.value(i);
      range = {std::min(range.first, change), std::max(range.second, change)};
    }
    return range;
  }

  /// Returns whether there is more to gain on this face, or it has moved to a smaller one.
  bool newton_step() {
    const std::vector<double> direction = newton_direction();
    const auto [fall, rise] = relative_changes(direction);
    // By self-concordance this length always gains, and it tends to 1 near the maximum.
    double length = 1 / (1 - fall);
    std::optional<std::size_t> blocker;
    for (std::size_t row = here_.outcomes; row < here_.outcomes + here_.constraints; ++row) {
      const double rate = rate_along(here_.forms[row], direction);
      if (rate >= 0 || here_.value(row) > -rate * length) continue;
      length = std::max(here_.value(row) / -rate, 0.0);
      blocker = row;
    }
    here_.move(direction, length);
    const double change = std::max(-fall, rise);
    // Near the maximum each change is about the square of the last, until rounding takes over.
    const bool stalled = change < 1e-4 && change >= last_change_;
    last_change_ = blocker ? HUGE_VAL : change;
    if (blocker) pin(*blocker, steepest_free_column(*blocker));
    return blocker || (change > 1e-9 && !stalled);
  }

  std::size_t steepest_free_column(std::size_t row) const {
    const auto slope = [&](std::size_t j) {
      return pinned_[j] ? 0 : std::abs(here_.forms[row][j]);
    };
    std::size_t best = 0;
    for (std::size_t j = 1; j < pinned_.size(); ++j) best = slope(j) > slope(best) ? j : best;
    return best;
  }

  void pin(std::size_t row, std::size_t column) {
    here_.forms[row].back() = 0;
    make_coordinate(here_.forms, row, column);
    pinned_[column] = true;
  }

  /// Frees the pinned coordinate with which the likelihood most clearly grows.
  bool release_constraint() {
    std::optional<std::size_t> best;
    double clearest = 1e-13;
    for (std::size_t j = 0; j < pinned_.size(); ++j) {
      double slope = 0;
      double size = 0;
      for (std::size_t i = 0; pinned_[j] && i < here_.outcomes; ++i) {
        const double part = counts_[i] > 0 ? counts_[i] * here_.forms[i][j] / here_.value(i) : 0;
        slope += part;
        size += std::abs(part);
      }
      if (slope <= clearest * size) continue;
      clearest = slope / size;
      best = j;
    }
    // A constraint that stops the very next step has only rounding for a slope.
    const std::vector<double> p = here_.values(0, here_.outcomes);
    idle_releases_ = p == std::exchange(last_release_, p) ? idle_releases_ + 1 : 0;
    if (!best || idle_releases_ > 4 * here_.constraints) return false;
    pinned_[*best] = false;
    last_change_ = HUGE_VAL;
    return true;
  }

  /// A maximum can lie on a constraint without pressing on it, and is then met only to rounding.
  void settle_on_near_constraints() {
    for (std::size_t k = 0; k < here_.constraints; ++k) {
      const std::size_t row = here_.outcomes + k;
      if (here_.value(row) == 0 || here_.value(row) > 1e-11 * start_values_[k]) continue;
      const std::size_t column = steepest_free_column(row);
      if (pinned_.empty() || pinned_[column] || here_.forms[row][column] == 0) {
        if (here_.value(row) <= 1e-14 * start_values_[k]) here_.forms[row].back() = 0;
        continue;
      }
      std::vector<double> direction(pinned_.size());
      direction[column] = -here_.value(row) / here_.forms[row][column];
      const auto [fall, rise] = relative_changes(direction);
      if (std::max(-fall, rise) > 1e-12) continue;
      here_.move(direction, 1);
      pin(row, column);
    }
  }

  std::vector<double> start_values_;
  position here_;
  std::span<const double> counts_;
  std::vector<bool> pinned_;
  double last_change_ = HUGE_VAL;
  std::vector<double> last_release_;
  std::size_t idle_releases_ = 0;
};

}  // namespace

std::vector<double> position::values(std::size_t first, std::size_t count) const {
  std::vector<double> result(count);
  for (std::size_t i = 0; i < count; ++i) result[i] = value(first + i);
  return result;
}

void position::move(std::span<const double> direction, double length) {
  for (std::vector<double>& form : forms) form.back() += length * rate_along(form, direction);
}

void position::hold(std::vector<double> coefficients) {
  const auto size = [](double value) { return std::abs(value); };
  const std::size_t column =
      std::ranges::max_element(coefficients, {}, size) - coefficients.begin();
  if (coefficients.empty() || coefficients[column] == 0) return;
  coefficients.push_back(0);
  forms.push_back(std::move(coefficients));
  make_coordinate(forms, forms.size() - 1, column);
  forms.pop_back();
  for (std::vector<double>& form : forms) form.erase(form.begin() + column);
}

position climb(position start, std::span<const double> counts) {
  return active_set_method(std::move(start), counts).run();
}

}  // namespace dnadice::counts
