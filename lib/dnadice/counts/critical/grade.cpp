#include "dnadice/counts/critical/grade.hpp"

#include <cmath>
#include <numeric>

#include "dnadice/support/error.hpp"

namespace dnadice::counts::critical {

bool beats(double objective, double other) {
  return objective > other + 1e-12 * (1 + std::abs(other));
}

std::optional<candidate> best_of(std::span<const candidate> candidates) {
  const candidate* best = nullptr;
  for (const candidate& each : candidates) {
    if (each.rests_on == candidate::guess) continue;
    // Of equal maxima, the choice must not follow the order in which they were found.
    const auto rank = [](const candidate& of) { return std::tie(of.rests_on, of.p, of.theta); };
    const double margin = best != nullptr && each.is_certified() != best->is_certified() ? 1e-8 : 0;
    if (best == nullptr || beats(each.objective - margin, best->objective) ||
        (!beats(best->objective - margin, each.objective) && rank(each) > rank(*best))) {
      best = &each;
    }
  }
  return best == nullptr ? std::nullopt : std::optional(*best);
}

void note_ties(fit& result, std::span<const candidate> candidates, const candidate& best) {
  const auto differ = [](std::span<const double> one, std::span<const double> other) {
    return !std::ranges::equal(
        one, other, [](double a, double b) { return std::abs(a - b) <= 1e-6 * (1 + std::abs(a)); });
  };
  const auto ties = std::ranges::count_if(candidates, [&](const candidate& each) {
    return each.is_certified() && !beats(best.objective, each.objective) &&
           (differ(each.p, best.p) || differ(each.theta, best.theta));
  });
  if (ties == 0 || !best.is_certified()) return;
  result.details.push_back({"equal_maxima", static_cast<std::int64_t>(ties + 1)});
  result.notes.push_back(
      fmt::format("{} maxima fit equally well, and this is one of them.", ties + 1));
}

std::vector<double> distribution_of(const candidate& best) {
  std::vector<double> p = best.p;
  const double total = best.is_certified() ? 1 : std::accumulate(p.begin(), p.end(), 0.0);
  for (double& share : p) share /= total;
  return p;
}

void grade_maximum(fit& result, completeness level, std::string_view why) {
  const bool is_proved = level == completeness::proved, is_local = level == completeness::no;
  std::erase_if(result.details, [](const detail& each) { return each.key == "maximum"; });
  std::erase_if(result.notes, [](const auto& note) { return note.starts_with("The maximum is "); });
  result.details.push_back({"maximum", std::string(is_proved  ? "proved"
                                                   : is_local ? "unproved"
                                                              : "numerical")});
  result.notes.push_back(fmt::format("The maximum is {}: {}.",
                                     is_proved  ? "global, with proof"
                                     : is_local ? "not known to be global"
                                                : "global, on numerical evidence",
                                     why));
}

void grade_best(fit& result, const candidate& best, homotopy::evidence complete) {
  if (complete == homotopy::evidence::none) {
    grade_maximum(result, completeness::no, "some critical points may be missing");
  } else if (!best.is_certified()) {
    grade_maximum(result, completeness::numerical,
                  "it is the best end of all paths, but singular, so it has no certificate");
  } else if (complete == homotopy::evidence::bound) {
    grade_maximum(result, completeness::proved,
                  "it is the best of as many certified solutions as a theorem allows");
  } else {
    grade_maximum(result, completeness::numerical,
                  "it is certified, and the best end of all paths from a complete start");
  }
}

void note_rounding(fit& result, const scaled_data& scaled) {
  if (!scaled.is_exact)
    result.notes.emplace_back("Certificates are for the data rounded to doubles.");
}

void unscale(fit& result, const scaled_data& scaled) {
  note_rounding(result, scaled);
  if (!result.critical) return;
  for (critical_point& each : result.critical->points) {
    if (each.log_likelihood) *each.log_likelihood /= scaled.factor;
  }
}

void adopt(fit& result, classified_points found, const fit_options& options) {
  if (!options.all) return;
  if (!options.list_points) found.critical.points.clear();
  result.critical = std::move(found.critical);
  result.details.insert(result.details.end(), found.details.begin(), found.details.end());
  result.notes.insert(result.notes.end(), found.notes.begin(), found.notes.end());
}

std::string readable_count(double count) {
  if (count >= 1e15) return fmt::format("{:.1e}", count);
  std::string digits = fmt::format("{:.0f}", count);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

void refuse(std::string_view size, std::uint64_t limit) {
  throw error(remedy{"max_points", "raises it"},
              "the model has {} critical points, and the limit is {}", size,
              readable_count(static_cast<double>(limit)));
}

void refuse(const homotopy::too_large& problem, std::uint64_t limit) {
  refuse((problem.is_exact ? "" : "an estimated ") + readable_count(problem.size) +
             (problem.is_exact ? "" : " or more"),
         limit);
}

}  // namespace dnadice::counts::critical
