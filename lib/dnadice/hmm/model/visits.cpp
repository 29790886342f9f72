#include "dnadice/hmm/model/visits.hpp"

#include <Eigen/SparseLU>
#include <optional>

namespace dnadice::hmm {
namespace {

auto as_column(const std::vector<double>& values) {
  return Eigen::Map<const Eigen::VectorXd>(values.data(), static_cast<Eigen::Index>(values.size()));
}

/// Follows the chain move by move, and gives up unless it soon settles. A chain whose moves lead
/// all over does settle, and that is the kind whose factors would take cubic time.
std::optional<Eigen::VectorXd> shares_by_walking(const std::vector<weighted_move>& moves,
                                                 Eigen::VectorXd shares) {
  constexpr int most_rounds = 2000;
  for (int round = 0; round < most_rounds; ++round) {
    Eigen::VectorXd after = shares;
    for (const auto& [from, to, probability] : moves)
      after.data()[to] += probability * shares.data()[from];
    after /= after.sum();
    if (((after - shares).array().abs() <= 1e-14 * after.array() + 1e-30).all()) return after;
    shares.swap(after);
  }
  return std::nullopt;
}

}  // namespace

std::vector<double> expected_visits(const std::vector<weighted_move>& moves,
                                    const std::vector<double>& entries) {
  const auto size = static_cast<Eigen::Index>(entries.size());
  std::vector<Eigen::Triplet<double>> terms;
  terms.reserve(entries.size() + moves.size());
  for (Eigen::Index i = 0; i < size; ++i) terms.emplace_back(i, i, 1 + 1e-12);
  for (const auto& [from, to, probability] : moves) terms.emplace_back(to, from, -probability);
  Eigen::SparseMatrix<double> balance(size, size);
  balance.setFromTriplets(terms.begin(), terms.end());
  const Eigen::SparseLU<Eigen::SparseMatrix<double>> factors(balance);
  Eigen::VectorXd visits = factors.solve(as_column(entries));
  visits = visits.cwiseMax(0);
  return {visits.begin(), visits.end()};
}

std::vector<double> long_run_shares(const std::vector<weighted_move>& moves,
                                    const std::vector<double>& start) {
  // Squaring follows switches however rare, but takes cubic time.
  constexpr Eigen::Index largest_squared = 256;
  const auto size = static_cast<Eigen::Index>(start.size());
  Eigen::VectorXd shares;
  if (size > largest_squared) {
    const std::optional<Eigen::VectorXd> settled = shares_by_walking(moves, as_column(start));
    shares = settled ? *settled : as_column(expected_visits(moves, start)).eval();
  } else {
    // Staying put half of the time changes no share, and lets a periodic chain settle.
    Eigen::MatrixXd steps = Eigen::MatrixXd::Identity(size, size) / 2;
    for (const auto& [from, to, probability] : moves) steps(to, from) += probability / 2;
    bool settled = false;
    for (int squarings = 0; squarings < 1100 && !settled; ++squarings) {
      Eigen::MatrixXd square = steps * steps;
      square.array().rowwise() /= square.colwise().sum().eval().array();
      settled = ((square - steps).array().abs() <= 1e-12 * square.array()).all();
      steps.swap(square);
    }
    shares = steps * as_column(start);
  }
  shares /= shares.sum();
  return {shares.begin(), shares.end()};
}

}  // namespace dnadice::hmm
