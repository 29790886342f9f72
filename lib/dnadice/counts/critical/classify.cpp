#include "dnadice/counts/critical/classify.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/counts/critical/grade.hpp"
#include "dnadice/counts/polynomial_model.hpp"
#include "dnadice/homotopy/proof.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::counts::critical {
namespace {

using homotopy::certificate;
using homotopy::enclosure;
using discs = std::span<const enclosure>;

/// The observed functions by their roles.
struct observation {
  observation(discs all, const layout& shape)
      : theta(all.first(shape.theta)),
        p(all.subspan(shape.theta, shape.p)),
        smooth(all[shape.theta + shape.p]),
        constraints(all.subspan(shape.theta + shape.p + layout::smooth, shape.constraints)),
        checks(all.last(shape.checks + shape.guards).first(shape.checks)),
        guards(all.last(shape.guards)) {}

  bool is_on_model() const { return std::ranges::none_of(checks, &enclosure::is_not_zero); }
  bool is_inside() const { return std::ranges::all_of(p, &enclosure::is_not_zero); }
  bool is_smooth() const { return std::ranges::all_of(guards, &enclosure::is_not_zero); }

  double objective(std::span<const double> weights) const {
    long double total = smooth.centre.real();
    for (std::size_t i = 0; i < p.size(); ++i) {
      if (weights[i] != 0) total += weights[i] * std::log(p[i].centre.real());
    }
    return static_cast<double>(total);
  }

  discs theta, p;
  enclosure smooth;
  discs constraints, checks, guards;
};

/// Discs of the size to which the end of a singular path can be trusted.
std::vector<enclosure> blurred(const homotopy::point& values, double least = 1e-9) {
  std::vector<enclosure> made;
  for (const auto value : values) made.push_back({value, least + 1e-5 * std::abs(value)});
  return made;
}

critical_point classify(discs observed, bool is_real, const layout& shape,
                        std::span<const double> weights) {
  const observation at(observed, shape);
  critical_point made{.theta = homotopy::centres(at.theta), .p = homotopy::centres(at.p)};
  made.real =
      is_real || (shape.is_many_to_one && std::ranges::none_of(at.p, &enclosure::is_not_real));
  made.positive = made.real && std::ranges::all_of(at.p, &enclosure::is_positive);
  if (made.positive) made.log_likelihood = at.objective(weights);
  if (shape.constraints > 0) {
    made.details.push_back({"valid", is_real && candidate_at(observed, shape, weights)});
  }
  if (made.real && !is_real) {
    std::vector<double> imaginary;
    imaginary.reserve(made.theta.size());
    for (const auto value : made.theta) imaginary.push_back(value.imag());
    made.details.push_back({"theta_imaginary", imaginary});
  }
  return made;
}

/// The solutions that are critical points, one for each distribution: one in the domain if there
/// is one, and otherwise a real one.
std::vector<const certificate*> representatives(std::span<const certificate> solutions,
                                                const layout& shape) {
  const std::vector<double> no_weights(shape.p);
  const auto merit = [&](const certificate* each) {
    return !each->is_real ? 0 : candidate_at(each->observed, shape, no_weights) ? 2 : 1;
  };
  std::vector<const certificate*> chosen;
  homotopy::point_set distributions;
  for (const certificate& each : solutions) {
    const observation at(each.observed, shape);
    if (!at.is_on_model() || !at.is_inside() || !at.is_smooth()) continue;
    if (shape.is_many_to_one) {
      const auto near = distributions.near(homotopy::centres(at.p), 1e-10);
      const auto same = std::ranges::find_if(near, [&](std::size_t other) {
        return homotopy::overlap(at.p, observation(chosen[other]->observed, shape).p);
      });
      if (same != near.end()) {
        if (merit(&each) > merit(chosen[*same])) chosen[*same] = &each;
        continue;
      }
      distributions.insert(homotopy::centres(at.p));
    }
    chosen.push_back(&each);
  }
  return chosen;
}

/// Maxima first, then by likelihood and coordinates, so that the order does not follow the seed.
bool comes_before(const critical_point& a, const critical_point& b) {
  const auto rank = [](const critical_point& each) {
    return std::tuple(each.local_maximum, each.positive, each.real, each.log_likelihood);
  };
  if (rank(a) != rank(b)) return rank(a) > rank(b);
  return std::ranges::lexicographical_compare(a.p, b.p, [](auto one, auto other) {
    return std::pair(one.real(), one.imag()) < std::pair(other.real(), other.imag());
  });
}

/// Only exact equations make a proof, and a check that passes is not one.
homotopy::evidence evidence_of(const homotopy::solutions& found, const layout& shape) {
  using enum homotopy::evidence;
  return std::min(found.complete, shape.is_partial ? none : shape.checks > 0 ? trace_test : bound);
}

homotopy::listing listing_of(const homotopy::family& system, const layout& shape) {
  circuit graph;
  const expressions x = graph.inputs(system.unknowns), q = graph.inputs(system.parameters);
  const expressions equations = system.equations(graph, x, q);
  const expressions observed = system.observed(graph, x, q);
  const auto p = std::span(observed).subspan(shape.theta, shape.p);
  auto names = numbered("x", 0, x.size());
  for (auto& name : numbered("q", 0, q.size())) names.push_back(std::move(name));
  return homotopy::list(compile(graph, {x, q}, {equations, {p.begin(), p.end()}}), names);
}

class point_classifier {
 public:
  point_classifier(const layout& shape, std::span<const double> weights)
      : shape_(shape), weights_(weights) {}

  void add_regular(const homotopy::compiled_family& system, const homotopy::point& q,
                   std::span<const certificate> solutions, bool wants_maxima) {
    const auto chosen = representatives(solutions, shape_);
    auto& points = made.critical.points;
    points.resize(chosen.size());
    parallel_for(chosen.size(), [&](std::size_t i) {
      points[i] = classify(chosen[i]->observed, chosen[i]->is_real, shape_, weights_);
      points[i].certified = true;
      if (!wants_maxima || !points[i].positive || !chosen[i]->is_real) return;
      const auto rising = homotopy::positive_eigenvalues(system, q, *chosen[i]);
      points[i].local_maximum = rising == shape_.equations;
      points[i].certified = rising.has_value();
    });
    for (const certificate* each : chosen) {
      valid_ += each->is_real && candidate_at(each->observed, shape_, weights_);
    }
    for (const certificate& each : solutions) {
      const observation at(each.observed, shape_);
      if (!at.is_on_model()) continue;
      on_boundary_ += !at.is_inside();
      on_singular_locus_ += at.is_inside() && !at.is_smooth();
    }
  }

  void add_singular(const homotopy::singular_end& end) {
    const auto observed = blurred(end.observed);
    const observation at(observed, shape_);
    if (!at.is_on_model()) return;

    const auto is_finite = [](homotopy::scalar value) { return std::abs(value) < 1e5; };
    if (!at.is_inside() || !at.is_smooth() || !std::ranges::all_of(end.x, is_finite) ||
        !std::ranges::all_of(end.observed, is_finite)) {
      leaving_ += end.paths;
      return;
    }
    const bool is_real = std::ranges::none_of(observed, &enclosure::is_not_real);
    critical_point found = classify(observed, is_real, shape_, weights_);
    if (end.is_isolated) {
      found.details.push_back({"multiplicity", static_cast<std::int64_t>(end.paths)});
      made.critical.points.push_back(std::move(found));
    } else {
      not_isolated_ += end.paths;
      add_sample(found);
    }
  }

  void conclude(const homotopy::solutions& found, std::optional<std::uint64_t> bound) {
    std::ranges::sort(made.critical.points, comes_before);
    for (const auto& each : made.critical.points) made.critical.tally(each);
    made.complete = evidence_of(found, shape_);
    if (made.complete != homotopy::evidence::none && not_isolated_ == 0) {
      const bool meets =
          made.complete == homotopy::evidence::bound && made.critical.certified == bound;
      made.critical.complete = meets ? completeness::proved : completeness::numerical;
    }
    const auto report = [&](std::string key, std::size_t count, std::string_view meaning) {
      made.details.push_back({std::move(key), static_cast<std::int64_t>(count)});
      if (count > 0 && !meaning.empty()) made.notes.push_back(fmt::format("{} {}", count, meaning));
    };
    if (shape_.constraints > 0) report("valid_points", valid_, "");
    report("paths", found.generic_count, "");
    report("boundary_solutions", on_boundary_,
           "certified solutions have probability 0 where a count is 0. They compete for the "
           "maximum, but are not counted as critical points.");
    if (shape_.guards > 0) {
      report("lower_rank_solutions", on_singular_locus_,
             "certified solutions have a lower rank, and are not counted as critical points.");
    }
    report("diverging_paths", leaving_, "");
    report("non_isolated_paths", not_isolated_,
           "paths end at critical points that are not isolated. Those are neither counted nor "
           "certified.");
    report("lost_paths", found.lost, "paths were lost even at 64 digits.");
    if (samples_.empty()) return;
    made.details.push_back({"non_isolated_p", samples_});
    made.details.push_back({"non_isolated_p_imaginary", imaginary_samples_});
  }

  classified_points made;

 private:
  void add_sample(const critical_point& found) {
    if (samples_.size() == 3) return;
    samples_.emplace_back();
    imaginary_samples_.emplace_back();
    for (const auto value : found.p) {
      samples_.back().push_back(value.real());
      imaginary_samples_.back().push_back(found.real ? 0 : value.imag());
    }
  }

  const layout& shape_;
  std::span<const double> weights_;
  std::size_t valid_ = 0, on_boundary_ = 0, on_singular_locus_ = 0, leaving_ = 0, not_isolated_ = 0;
  std::vector<std::vector<double>> samples_, imaginary_samples_;
};

}  // namespace

std::optional<candidate> candidate_at(discs observed, const layout& shape,
                                      std::span<const double> weights) {
  const observation at(observed, shape);
  if (std::ranges::any_of(observed, &enclosure::is_not_real) ||
      std::ranges::any_of(at.p, &enclosure::is_negative) ||
      std::ranges::any_of(at.constraints, &enclosure::is_negative)) {
    return {};
  }
  const auto cleaned = [](discs values) {
    std::vector<double> reals;
    for (const auto& each : values) reals.push_back(each.is_not_zero() ? each.centre.real() : 0);
    return reals;
  };
  candidate made{cleaned(at.theta), cleaned(at.p), cleaned(at.constraints), at.objective(weights)};
  for (std::size_t i = 0; i < shape.p; ++i) {
    if (weights[i] != 0) made.p[i] = at.p[i].centre.real();
  }
  if (!std::isfinite(made.objective)) return {};
  return made;
}

std::vector<candidate> candidates_among(const homotopy::solutions& found, const layout& shape,
                                        std::span<const double> weights) {
  std::vector<candidate> candidates;
  const auto offer = [&](discs observed, candidate::basis rests_on) {
    auto made = candidate_at(observed, shape, weights);
    if (!made || !observation(observed, shape).is_on_model()) return false;
    made->rests_on = rests_on;
    candidates.push_back(std::move(*made));
    return true;
  };
  for (const certificate& each : found.regular) {
    if (each.is_real) offer(each.observed, candidate::certificate);
  }
  for (const auto& end : found.singular) {
    if (!offer(blurred(end.observed), candidate::estimate)) {
      offer(blurred(end.observed, 1e-4), candidate::guess);
    }
  }
  return candidates;
}

classified_points solve_and_classify(const homotopy::compiled_family& system, const layout& shape,
                                     const homotopy::point& q, std::span<const double> weights,
                                     const fit_options& options, std::string_view about) {
  const homotopy::settings limits{options.seed, options.most_points};
  auto found = homotopy::solve(system, homotopy::solve_generic(system, limits), q, limits);
  point_classifier work(shape, weights);
  work.add_regular(system, q, found.regular, options.all);
  for (const auto& end : found.singular) work.add_singular(end);
  work.conclude(found, system.bound);
  work.made.candidates = candidates_among(found, shape, weights);
  if (options.on_proof) {
    options.on_proof({std::string(about), listing_of(system, shape), q, std::move(found.regular)});
  }
  return std::move(work.made);
}

void find_ml_degree(description& into, const homotopy::compiled_family& system, const layout& shape,
                    std::size_t levels, const describe_options& options) try {
  const homotopy::settings limits{options.seed, options.most_points};
  const auto start = homotopy::solve_generic(system, limits);
  homotopy::point q = start.q;
  std::fill_n(q.rbegin(), levels, 0);
  const auto found = homotopy::solve(system, start, q, limits);
  const std::size_t count = representatives(found.regular, shape).size();
  const bool is_proved =
      count == system.bound && evidence_of(found, shape) == homotopy::evidence::bound;
  const bool is_complete = evidence_of(found, shape) != homotopy::evidence::none;
  into.ml_degree = count;
  into.details.push_back({"complete", std::string(is_proved     ? "proved"
                                                  : is_complete ? "numerical"
                                                                : "no")});
  if (!is_complete) into.notes.emplace_back("The ML degree may be higher than the number found.");
  if (shape.is_many_to_one && count > 0 && found.regular.size() > count) {
    into.details.push_back(
        {"parameters_per_distribution", static_cast<double>(found.regular.size()) / count});
  }
} catch (const homotopy::too_large& problem) {
  refuse(problem, options.most_points);
}

}  // namespace dnadice::counts::critical
