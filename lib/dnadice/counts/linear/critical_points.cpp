#include <algorithm>
#include <utility>

#include "dnadice/counts/exact/polyhedron.hpp"
#include "dnadice/counts/linear/arrangement.hpp"
#include "dnadice/counts/linear/centres.hpp"
#include "dnadice/counts/linear/linear_model.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts {
namespace {

/// Forms in doubles.
class form_list {
 public:
  form_list(const rational_matrix& forms, std::span<const std::size_t> kept) {
    for (const rational_vector& form : restricted(forms, kept)) forms_.push_back(to_doubles(form));
  }

  std::vector<std::complex<double>> at(std::span<const std::complex<double>> x) const {
    std::vector<std::complex<double>> values;
    for (const std::vector<double>& form : forms_) {
      double value = form.back();
      for (std::size_t j = 0; j < x.size(); ++j) value += form[j] * x[j].real();
      values.emplace_back(value);
    }
    return values;
  }

 private:
  std::vector<std::vector<double>> forms_;
};

/// The hyperplanes of the outcomes that were seen, in as many unknowns as they need.
struct observed_arrangement {
  observed_arrangement(const linear_model& model, const observations& data) {
    for (std::size_t i = 0; i < model.p.size(); ++i) {
      if (data.exact[i].is_zero()) continue;
      outcomes.push_back(i);
      forms.push_back(model.p[i]);
      weights.push_back(data.exact[i]);
    }
    unknowns = independent_unknowns(forms);
    forms = restricted(forms, unknowns);
  }

  std::vector<std::size_t> outcomes;
  std::vector<std::size_t> unknowns;
  rational_matrix forms;
  rational_vector weights;
};

critical_set solve_model(const linear_model& model, const observed_arrangement& seen,
                         const fit_options& options) {
  const form_list p(model.p, seen.unknowns);
  const form_list theta(model.theta, seen.unknowns);
  const form_list scale({model.scale}, seen.unknowns);
  return solve_chambers(seen.forms, seen.weights, options, [&](critical_point& point) {
    const std::vector<std::complex<double>> x = point.theta;
    const std::vector<std::complex<double>> observed = std::exchange(point.p, p.at(x));
    for (std::size_t i = 0; i < observed.size(); ++i) point.p[seen.outcomes[i]] = observed[i];
    point.theta = theta.at(x);
    point.theta.resize(model.parameter_variables.size());
    for (const double divisor = scale.at(x)[0].real(); auto& value : point.theta) value /= divisor;
    if (!point.positive) return;
    // The chamber gives the signs of the outcomes that were seen, but not of the other forms.
    const auto signs = [&](const rational_matrix& forms) {
      std::vector<double> at(x.size());
      std::ranges::transform(x, at.begin(),
                             [](std::complex<double> value) { return value.real(); });
      return centre_certifier(seen.forms, seen.weights)
          .signs_at_centre(at, restricted(forms, seen.unknowns));
    };
    const std::vector<int> of_p = signs(model.p);
    for (std::size_t i = 0; i < of_p.size(); ++i) {
      if (of_p[i] == 0) point.p[i] = 0;
    }
    point.local_maximum = point.positive = std::ranges::min(of_p) > 0;
    if (!point.positive) point.log_likelihood.reset();
    if (point.positive && x.size() == model.unknowns())
      point.details.push_back({"in_domain", std::ranges::count(signs(model.constraints), -1) == 0});
  });
}

/// The equations are in the parameters if those are the unknowns, and else in some probabilities.
void add_elimination(const linear_model& model, const observed_arrangement& seen, fit& result) {
  const std::size_t size = seen.unknowns.size();
  if (size == 0 || size > 2) return;
  const std::uint64_t limit = size == 1 ? 300 : 36;
  if (result.critical->complex > limit) {
    result.notes.push_back(fmt::format("Exact equations are given for at most {} points.", limit));
    return;
  }
  std::vector<std::string> names = model.parameter_variables;
  rational_matrix forms = seen.forms;
  const rational_matrix identity = coordinate_forms(size);
  if (names.size() != size || !std::equal(identity.begin(), identity.end(), model.theta.begin())) {
    rational_matrix coordinates;
    names.clear();
    for (const std::size_t i : row_reduce(transpose(slopes(forms))).pivots) {
      coordinates.push_back(forms[i]);
      names.push_back(model.outcome_variables[seen.outcomes[i]]);
    }
    coordinates.emplace_back(size).emplace_back(1);
    for (rational_vector& form : forms) form = solve(transpose(coordinates), form).value();
  }
  std::vector<std::string> equations;
  for (const polynomial& each : elimination_polynomials(forms, seen.weights))
    equations.push_back(each.to_string(names));
  result.details.push_back({"elimination_polynomials", equations});
}

}  // namespace

void add_critical_points(const linear_model& model, fit& result, const fit_options& options) {
  const observed_arrangement seen(model, result.data);
  critical_set& found = result.critical.emplace(solve_model(model, seen, options));
  std::ranges::stable_partition(found.points, &critical_point::positive);
  result.details.push_back({"bounded_regions", static_cast<std::int64_t>(found.complex)});
  if (seen.outcomes.size() < model.p.size())
    result.notes.emplace_back("The regions are those of the outcomes whose counts are not 0.");
  if (seen.unknowns.size() < result.dimension && found.complex > 0) {
    result.notes.emplace_back(
        "The critical points are not isolated: each stands for a flat of them.");
    found.complete = completeness::no;
  }
  add_elimination(model, seen, result);
}

}  // namespace dnadice::counts
