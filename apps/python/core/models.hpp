#pragma once

#include "dnadice/model/any_model.hpp"

namespace dnadice::python {

/// pybind11 holds no pointer to const.
struct held_model {
  model_ptr model;

  /// Throws a `usage_error` unless it is an HMM.
  const hmm::model& chain() const;
};

}  // namespace dnadice::python
