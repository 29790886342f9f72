#include "dnadice/em/curvature.hpp"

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

bool curvature::learn(std::vector<double> move, std::vector<double> fall) {
  constexpr std::size_t remembered = 20;
  const double product = dot(move, fall);
  if (!(product > 0)) return false;
  if (pairs_.size() == remembered) pairs_.pop_front();
  pairs_.push_back({std::move(move), std::move(fall), product});
  return true;
}

std::vector<double> curvature::step(std::vector<double> gradient,
                                    const std::vector<double>& compliance) const {
  std::vector<double> shares(pairs_.size());
  for (std::size_t k = pairs_.size(); k-- > 0;) {
    shares[k] = dot(pairs_[k].move, gradient) / pairs_[k].product;
    add_multiple(gradient, -shares[k], pairs_[k].fall);
  }
  double scale = 1;
  if (!empty()) {
    const std::vector<double>& fall = pairs_.back().fall;
    double norm = 0;
    for (std::size_t k = 0; k < fall.size(); ++k) norm += fall[k] * compliance[k] * fall[k];
    scale = pairs_.back().product / norm;
  }
  for (std::size_t k = 0; k < gradient.size(); ++k) gradient[k] *= scale * compliance[k];
  for (std::size_t k = 0; k < pairs_.size(); ++k) {
    add_multiple(gradient, shares[k] - dot(pairs_[k].fall, gradient) / pairs_[k].product,
                 pairs_[k].move);
  }
  return gradient;
}

}  // namespace dnadice::em
