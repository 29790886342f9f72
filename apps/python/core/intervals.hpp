#pragma once

#include <string>
#include <vector>

#include "binding.hpp"

namespace dnadice::python {

/// Segments, islands or genes, with the genome whose records they index.
template <class Row>
struct intervals {
  genome_ptr source;
  std::vector<Row> rows = {};
};

}  // namespace dnadice::python
