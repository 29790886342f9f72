#pragma once

#include <deque>
#include <vector>

namespace dnadice::em {

/// What recent steps have shown of an objective's curvature: the memory of L-BFGS (Nocedal 1980).
class lbfgs {
 public:
  /// Notes a move, and the gradient before it less the one after it. Returns false, and keeps
  /// nothing, where the objective is not concave along it.
  bool learn(std::vector<double> move, std::vector<double> gradient_change);
  void forget() { pairs_.clear(); }
  bool empty() const { return pairs_.empty(); }

  /// The quasi-Newton step. `preconditioner` guesses the diagonal of the inverse Hessian, up to a
  /// factor.
  std::vector<double> step(std::vector<double> gradient,
                           const std::vector<double>& preconditioner) const;

 private:
  struct pair {
    std::vector<double> move;
    std::vector<double> gradient_change;
    double product;
  };
  std::deque<pair> pairs_;
};

}  // namespace dnadice::em
