// As a linear program this is so degenerate that the simplex method takes minutes on a sparse
// table. So Newton's method proposes a normal, and exact arithmetic checks it.

#include "dnadice/counts/toric/face.hpp"

#include <algorithm>

#include "dnadice/counts/toric/log_linear.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts {
namespace {

/// Minimises Σ exp(β · point). Terms vanish if some direction is negative on their point and
/// positive on none. The last `p`, that of the origin, stands for 1.
log_linear::solution repel(rational_matrix points) {
  points.emplace_back(points[0].size());
  std::vector<double> counts(points.size());
  counts.back() = 1;
  return log_linear(transpose(points), points.size())
      .maximise(counts, std::vector<double>(points.size()));
}

}  // namespace

rational_vector face_normal(const rational_matrix& points, std::span<const double> counts) {
  constexpr double vanished = 1e-6;
  const std::size_t width = points[0].size();
  rational_matrix on;
  rational_matrix doubtful;
  for (std::size_t i = 0; i < points.size(); ++i)
    (counts[i] > 0 ? on : doubtful).push_back(points[i]);
  while (!doubtful.empty()) {
    const rational_matrix normals = kernel(on, width);
    rational_matrix off;
    rational_matrix heights;
    for (rational_vector& point : doubtful) {
      rational_vector height = multiply(normals, point);
      if (std::ranges::all_of(height, &rational::is_zero)) continue;
      off.push_back(std::move(point));
      heights.push_back(std::move(height));
    }
    if (off.empty()) break;
    const auto [coefficients, p, log_p] = repel(heights);
    rational_vector mix;
    for (std::size_t k = 0; k < normals.size(); ++k)
      mix.push_back(rational::from_binary(-coefficients[k]));
    if (std::ranges::min(multiply(heights, mix)).sign() > 0)
      return multiply(transpose(normals), mix);
    // Some term is at least 1, so the face grows.
    doubtful.clear();
    for (std::size_t i = 0; i < off.size(); ++i)
      (p[i] > vanished * p.back() ? on : doubtful).push_back(off[i]);
    if (doubtful.size() == off.size())
      throw error("could not tell which outcomes have probability 0; rescale the matrix's rows");
  }
  return rational_vector(width);
}

}  // namespace dnadice::counts
