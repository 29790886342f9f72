#include "dnadice/em/lbfgs.hpp"

#include <numeric>
#include <utility>

namespace dnadice::em {
namespace {

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add_multiple(std::vector<double>& sum, double factor, const std::vector<double>& term) {
  for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += factor * term[k];
}

}  // namespace

bool lbfgs::learn(std::vector<double> move, std::vector<double> gradient_change) {
  constexpr std::size_t remembered = 20;
  const double product = dot(move, gradient_change);
  if (!(product > 0)) return false;
  if (pairs_.size() == remembered) pairs_.pop_front();
  pairs_.push_back({std::move(move), std::move(gradient_change), product});
  return true;
}

std::vector<double> lbfgs::step(std::vector<double> gradient,
                                const std::vector<double>& preconditioner) const {
  std::vector<double> shares(pairs_.size());
  for (std::size_t k = pairs_.size(); k-- > 0;) {
    shares[k] = dot(pairs_[k].move, gradient) / pairs_[k].product;
    add_multiple(gradient, -shares[k], pairs_[k].gradient_change);
  }
  double scale = 1;
  if (!empty()) {
    const std::vector<double>& gradient_change = pairs_.back().gradient_change;
    double norm = 0;
    for (std::size_t k = 0; k < gradient_change.size(); ++k)
      norm += gradient_change[k] * preconditioner[k] * gradient_change[k];
    scale = pairs_.back().product / norm;
  }
  for (std::size_t k = 0; k < gradient.size(); ++k) gradient[k] *= scale * preconditioner[k];
  for (std::size_t k = 0; k < pairs_.size(); ++k) {
    add_multiple(gradient, shares[k] - dot(pairs_[k].gradient_change, gradient) / pairs_[k].product,
                 pairs_[k].move);
  }
  return gradient;
}

}  // namespace dnadice::em
