#pragma once

#include <string>

#include "dnadice/homotopy/certify.hpp"

namespace dnadice::homotopy {

/// All that another program needs to check the certificates: the equations in x0, x1, … and
/// q0, q1, …, the values of the q, and a box about each solution.
struct proof {
  std::string about;
  listing equations;  ///< The first stage is the equations, and the second the model's p.
  point parameters;
  std::vector<certificate> solutions;
};

}  // namespace dnadice::homotopy
