// Results with an entry for each letter. The records lie end to end, gaps included.
#pragma once

#include <cstdint>
#include <span>

#include "dnadice/model/any_model.hpp"

namespace dnadice {

std::uint64_t letter_count(const genome& source);

/// Each letter's label, or −1 if it is in no segment.
void paint_labels(const genome& source, std::span<const hmm::segment> segments,
                  std::span<std::int32_t> labels);
/// Each letter's state along the best path, or −1 in a gap. Rings are read as lines.
void paint_states(const any_model& model, const genome& source, std::span<std::int32_t> states);

/// A row of the labels, or of the states, for each letter. In a gap it is not a number.
void label_posteriors(const any_model& model, const genome& source, std::span<double> rows);
void state_posteriors(const any_model& model, const genome& source, std::span<double> rows);

}  // namespace dnadice
