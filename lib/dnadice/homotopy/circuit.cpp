#include "dnadice/homotopy/circuit.hpp"

#include <algorithm>

#include "dnadice/support/error.hpp"

namespace dnadice::homotopy {

expression::expression(circuit& owner, wire value) : owner_(&owner) {
  if (value != 0) terms_.emplace_back(value, 1);
}

wire expression::collapse() const { return terms_.empty() ? 0 : owner_->add(terms_); }

expression& expression::operator+=(const expression& other) {
  if (owner_ == nullptr) owner_ = other.owner_;
  terms_.insert(terms_.end(), other.terms_.begin(), other.terms_.end());
  return *this;
}

expression expression::operator-() const {
  expression result = *this;
  for (auto& term : result.terms_) term.first = -term.first;
  return result;
}

expression operator*(const expression& a, const expression& b) {
  if (a.terms_.empty() || b.terms_.empty()) return {};
  expression result(*a.owner_, 0);
  const wire left = a.collapse();
  result.terms_.emplace_back(left, b.collapse());
  return result;
}

expression reciprocal(const expression& a) {
  if (a.collapse() == 0) throw error("the equations divide by an expression that is always zero");
  return {*a.owner_, a.owner_->invert(a.collapse())};
}

expression derivative(const expression& a, const expression& input) {
  return {*input.owner_, input.owner_->differentiate(a.collapse(), input.collapse())};
}

expression power(const expression& base, std::size_t exponent, const expression& one) {
  if (exponent == 0) return one;
  const expression half = power(base, exponent / 2, one);
  return exponent % 2 == 0 ? half * half : half * half * base;
}

expression sum(std::span<const expression> terms) {
  expression total;
  for (const auto& term : terms) total += term;
  return total;
}

expressions jacobian(std::span<const expression> functions, std::span<const expression> inputs) {
  expressions entries;
  for (const auto& function : functions) {
    for (const auto& input : inputs) entries.push_back(derivative(function, input));
  }
  return entries;
}

circuit::circuit() {
  constant(0);
  constant(1);
}

wire circuit::append(gate made) {
  gates_.push_back(std::move(made));
  return static_cast<wire>(gates_.size() - 1);
}

expressions circuit::inputs(std::size_t count) {
  expressions made;
  while (made.size() < count) made.emplace_back(*this, append({}));
  return made;
}

expression circuit::constant(scalar value) {
  if (value.real() < 0) return -constant(-value);
  const auto [at, is_new] = constants_.try_emplace({value.real(), value.imag()});
  if (is_new) at->second = append({.does = gate::kind::constant, .value = value, .fixed = true});
  return {*this, at->second};
}

wire circuit::add(std::vector<product> terms) {
  std::erase_if(terms, [](product term) { return term.first == 0 || term.second == 0; });
  // The larger index comes first and carries the sign.
  for (auto& [left, right] : terms) {
    if (std::abs(left) < std::abs(right)) std::swap(left, right);
    if (right < 0) left = -left, right = -right;
  }
  if (terms.empty()) return 0;
  if (terms.size() == 1 && terms[0].second == 1) return terms[0].first;
  std::ranges::sort(terms);
  const auto [at, is_new] = sums_.try_emplace(terms);
  if (is_new) {
    const bool fixed = std::ranges::all_of(terms, [&](product term) {
      return (*this)[term.first].fixed && (*this)[term.second].fixed;
    });
    at->second = append({.does = gate::kind::sum, .terms = std::move(terms), .fixed = fixed});
  }
  return at->second;
}

wire circuit::invert(wire value) {
  if (value < 0) return -invert(-value);
  if (value == 1) return 1;
  const auto [at, is_new] = reciprocals_.try_emplace(value);
  if (is_new) {
    at->second = append(
        {.does = gate::kind::reciprocal, .terms = {{value, 1}}, .fixed = (*this)[value].fixed});
  }
  return at->second;
}

wire circuit::differentiate(wire value, wire input) {
  if (value < 0) return -differentiate(-value, input);
  if ((*this)[value].fixed || (*this)[value].does == gate::kind::input) return value == input;
  if (const auto at = derivatives_.find({value, input}); at != derivatives_.end()) {
    return at->second;
  }
  const gate of = (*this)[value];  // A copy, since the gates move as they grow.
  std::vector<product> terms;
  if (of.does == gate::kind::reciprocal) {
    const wire inner = differentiate(of.terms[0].first, input);
    if (inner != 0) terms.emplace_back(-add({{value, value}}), inner);
  } else {
    for (const auto& [left, right] : of.terms) {
      terms.emplace_back(differentiate(left, input), right);
      terms.emplace_back(left, differentiate(right, input));
    }
  }
  return derivatives_[{value, input}] = add(std::move(terms));
}

expressions circuit::pull_back(const expressions& functions, const expressions& weights,
                               const expressions& inputs) {
  std::map<wire, std::vector<product>, std::greater<>> adjoints;
  const auto credit = [&](wire to, wire left, wire right) {
    if (!(*this)[to].fixed) adjoints[std::abs(to)].emplace_back(to < 0 ? -left : left, right);
  };
  for (std::size_t i = 0; i < functions.size(); ++i) {
    const wire function = functions[i].collapse();
    credit(function, weights[i].collapse(), 1);
  }
  // A gate credits only earlier ones, which the loop has yet to reach.
  for (const auto& [value, credits] : adjoints) {
    const gate of = (*this)[value];
    const wire adjoint = add(credits);
    for (const auto& [left, right] : of.terms) {
      if (of.does == gate::kind::reciprocal) {
        credit(left, -adjoint, add({{value, value}}));
      } else {
        credit(left, adjoint, right);
        credit(right, adjoint, left);
      }
    }
  }
  expressions gradient;
  for (const auto& input : inputs) gradient.emplace_back(*this, add(adjoints[input.collapse()]));
  return gradient;
}

void taylor_expansion::set(const expression& input, std::span<const expression> coefficients,
                           bool is_unknown) {
  series& made = inputs_[input.collapse()];
  made.is_unknown = is_unknown;
  for (const auto& each : coefficients) made.coefficients.push_back(each.collapse());
}

expression taylor_expansion::known_part(const expression& function, int order) {
  return {graph_, coefficient(function.collapse(), order, false)};
}

wire taylor_expansion::coefficient(wire value, int order, bool whole) {
  if (order == 0) return value;
  if (value < 0) return -coefficient(-value, order, whole);
  if (graph_[value].fixed) return 0;
  const std::pair key{value, whole ? order : -order};
  if (const auto at = known_.find(key); at != known_.end()) return at->second;
  return known_[key] = expand(value, order, whole);
}

wire taylor_expansion::expand(wire value, int order, bool whole) {
  const gate of = graph_[value];
  if (of.does == gate::kind::input) {
    const series& given = inputs_.at(value);
    if ((given.is_unknown && !whole) || order > std::ssize(given.coefficients)) return 0;
    return given.coefficients[order - 1];
  }
  const auto part = [&](wire factor, int k) { return coefficient(factor, k, whole || k < order); };
  std::vector<product> terms;
  if (of.does == gate::kind::reciprocal) {
    // The coefficients of a · (1/a) vanish from order 1 on.
    for (int k = 1; k <= order; ++k) {
      const wire inner = part(of.terms[0].first, k);
      terms.emplace_back(inner, part(value, order - k));
    }
    return graph_.add({{-value, graph_.add(std::move(terms))}});
  }
  for (const auto& [left, right] : of.terms) {
    for (int k = 0; k <= order; ++k) {
      const wire first = part(left, k);
      if (first != 0) terms.emplace_back(first, part(right, order - k));
    }
  }
  return graph_.add(std::move(terms));
}

}  // namespace dnadice::homotopy
