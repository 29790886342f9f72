#pragma once

// FLINT's own view of a `rational`. Its headers define macros, so only source files include this.

#include <flint/fmpq.h>
#include <flint/fmpz.h>

#include "dnadice/counts/exact/rational.hpp"

namespace dnadice::counts {

static_assert(sizeof(fmpq) == sizeof(rational));

inline fmpq* raw(rational& value) { return static_cast<fmpq*>(value.storage()); }
inline const fmpq* raw(const rational& value) { return static_cast<const fmpq*>(value.storage()); }

}  // namespace dnadice::counts
