#include "dnadice/counts/linear/arrangement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dnadice/counts/exact/polyhedron.hpp"
#include "dnadice/counts/linear/centres.hpp"
#include "dnadice/counts/linear/chambers.hpp"
#include "dnadice/counts/linear/climb.hpp"
#include "dnadice/counts/statistics.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::counts {
namespace {

/// The centre of the chamber that holds `start`, by the slow method that is safe in thin chambers.
std::vector<double> climb_chamber(const rational_matrix& forms, std::span<const double> weights,
                                  std::span<const double> start) {
  position here{{}, forms.size()};
  for (const rational_vector& form : forms) here.forms.push_back(to_doubles(form));
  for (const rational_vector& form : coordinate_forms(start.size() - forms.size()))
    here.forms.push_back(to_doubles(form));
  const auto side = [&](std::size_t i) { return i < forms.size() && start[i] < 0 ? -1 : 1; };
  for (std::size_t i = 0; i < start.size(); ++i) {
    here.forms[i].back() = start[i];
    for (double& entry : here.forms[i]) entry *= side(i);
  }
  std::vector<double> centre = climb(here, weights).values(0, start.size());
  for (std::size_t i = 0; i < start.size(); ++i) centre[i] *= side(i);
  return centre;
}

/// Solves batches of chambers, many at a time, and passes their points on in order.
class chamber_solver {
 public:
  chamber_solver(const rational_matrix& forms, std::span<const rational> weights,
                 const fit_options& options, const std::function<void(critical_point&)>& revise,
                 double chambers)
      : forms_(forms),
        weights_(to_doubles(weights)),
        sum_(forms, weights),
        certifier_(forms, weights),
        options_(options),
        revise_(revise),
        chambers_(chambers),
        streamed_(chambers > 10'000 && options.stream) {}

  void add(chamber_batch batch) {
    waiting_.push_back(std::move(batch));
    if (waiting_.size() == 8 * thread_count()) solve_waiting();
  }

  critical_set finish() {
    solve_waiting();
    found_.complete = found_.certified == found_.complex ? completeness::proved : completeness::no;
    return std::move(found_);
  }

 private:
  void solve_waiting() {
    // The points of one wave lend their memory to the next.
    solved_.resize(waiting_.size());
    parallel_for(waiting_.size(), [&](std::size_t i) { solve_batch(waiting_[i](), solved_[i]); });
    waiting_.clear();
    for (const std::vector<critical_point>& points : solved_) {
      for (const critical_point& point : points) found_.tally(point);
      if (!options_.list_points) continue;
      if (streamed_) {
        options_.stream(points);
      } else {
        found_.points.insert(found_.points.end(), points.begin(), points.end());
      }
    }
    report_progress(fmt::format("{} regions of at most {:.0f}", found_.complex, chambers_));
  }

  void solve_batch(const std::vector<double>& starts, std::vector<critical_point>& points) const {
    const std::size_t width = sum_.point_size();
    std::vector<double> centres = starts;
    centre_points(sum_, centres);
    points.resize(starts.size() / width);
    for (std::size_t k = 0; k < points.size(); ++k) {
      const std::span<const double> start(&starts[k * width], width);
      const std::span<double> centre(&centres[k * width], width);
      bool certified = certifier_.certify(centre, start);
      if (!certified) {
        std::ranges::copy(climb_chamber(forms_, weights_, start), centre.begin());
        certified = certifier_.certify(centre, start);
      }
      describe(centre, certified, points[k]);
    }
  }

  void describe(std::span<const double> centre, bool certified, critical_point& point) const {
    const std::span<const double> values = centre.first(forms_.size());
    point.theta.assign(centre.begin() + values.size(), centre.end());
    if (revise_ || !streamed_) point.p.assign(values.begin(), values.end());
    point.real = true;
    point.positive = std::ranges::all_of(values, [](double value) { return value > 0; });
    point.local_maximum = point.positive;
    point.certified = certified;
    point.log_likelihood.reset();
    if (point.positive) point.log_likelihood = log_likelihood(weights_, values);
    point.details.clear();
    if (revise_) revise_(point);
    if (streamed_) point.p.clear();
  }

  const rational_matrix& forms_;
  std::vector<double> weights_;
  potential sum_;
  centre_certifier certifier_;
  const fit_options& options_;
  const std::function<void(critical_point&)>& revise_;
  double chambers_;
  bool streamed_;
  std::vector<chamber_batch> waiting_;
  std::vector<std::vector<critical_point>> solved_;
  critical_set found_;
};

}  // namespace

std::vector<std::size_t> independent_unknowns(rational_matrix forms) {
  for (rational_vector& form : forms) form.pop_back();
  return row_reduce(forms).pivots;
}

rational_matrix restricted(const rational_matrix& forms, std::span<const std::size_t> kept) {
  rational_matrix result;
  for (const rational_vector& form : forms) {
    result.emplace_back();
    for (const std::size_t j : kept) result.back().push_back(form[j]);
    result.back().push_back(form.back());
  }
  return result;
}

std::optional<std::uint64_t> count_bounded_chambers(const rational_matrix& forms) {
  if (!forms.empty() && exchange_cost(forms) * forms[0].size() > 1e7) return std::nullopt;
  const chamber_count count = estimate_chambers(forms);
  if (!count.exact || count.chambers > 0x1p53) return std::nullopt;
  return static_cast<std::uint64_t>(count.chambers);
}

critical_set solve_chambers(const rational_matrix& forms, std::span<const rational> weights,
                            const fit_options& options,
                            const std::function<void(critical_point&)>& revise) {
  const chamber_count count = estimate_chambers(forms);
  const double limit = count.fast ? 1e10 : 1e8;
  if (count.chambers > limit) {
    throw error("the model has {}{:.3g} critical points; the limit is {:.0e}",
                count.exact ? "" : "up to ", count.chambers, limit);
  }
  chamber_solver solver(forms, weights, options, revise, count.chambers);
  for_each_chamber_batch(forms, [&](chamber_batch batch) { solver.add(std::move(batch)); });
  return solver.finish();
}

chamber_centre chamber_maximum(const rational_matrix& forms, std::span<const rational> weights,
                               std::span<const double> inside) {
  rational_vector point(inside.size() + 1, 1);
  std::ranges::transform(inside, point.begin(), rational::from_binary);
  std::vector<double> start = to_doubles(multiply(forms, point));
  start.insert(start.end(), inside.begin(), inside.end());
  const std::vector<double> centre = climb_chamber(forms, to_doubles(weights), start);
  return {{centre.begin() + forms.size(), centre.end()},
          centre_certifier(forms, weights).certify(centre, start)};
}

}  // namespace dnadice::counts
