#include "dnadice/homotopy/track.hpp"

namespace dnadice::homotopy {

arc arc::between(const point& from, const point& to, const point& tangent) {
  arc made{to, tangent, from};
  for (std::size_t i = 0; i < to.size(); ++i) made.bend[i] -= to[i] + tangent[i];
  return made;
}

arc arc::reversed() const {
  arc made = *this;
  for (std::size_t i = 0; i < end.size(); ++i) {
    made.end[i] += tangent[i] + bend[i];
    made.tangent[i] = -tangent[i] - 2.0 * bend[i];
  }
  return made;
}

void track_adaptively(const compiled_family& system, std::span<path> paths) {
  track(system, paths, precision::doubles);
  track(system, paths, precision::double_doubles);
}

}  // namespace dnadice::homotopy
