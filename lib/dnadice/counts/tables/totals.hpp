#pragma once

#include "dnadice/counts/table.hpp"

namespace dnadice::counts {

bool is_called_total(std::string_view name);

/// The table without its totals, and then its other readings: with them, and its column of counts
/// alone. `has_totals` settles whether what adds up, or is called a total, is one.
std::vector<table> readings_of_totals(table whole, std::optional<bool> has_totals);

}  // namespace dnadice::counts
