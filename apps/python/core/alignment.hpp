#pragma once

#include "binding.hpp"
#include "dnadice/align/batch.hpp"

namespace dnadice::python {

align::mode mode_from(const keywords& given);
align::strand strand_from(const keywords& given);
align::scoring scoring_from(const keywords& given);

/// The fields of an `Alignment`.
py::tuple alignment_fields(const align::sequence_pair& pair, const align::aligned_pair& result,
                           const align::scores& weights);

}  // namespace dnadice::python
