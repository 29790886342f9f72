#pragma once

// A table in long form has a line for each cell: the names of its row and column, and its count.

#include "dnadice/counts/table.hpp"
#include "dnadice/counts/tables/fields.hpp"

namespace dnadice::counts {

/// The cells of `list` as a table, if two columns of its `lines`, from `first_name` on, give every
/// pair of a row and a column once. Rows are the names that change less often.
std::optional<table> from_long_form(const table& list, std::span<const text_row> lines,
                                    std::size_t first_name);

}  // namespace dnadice::counts
