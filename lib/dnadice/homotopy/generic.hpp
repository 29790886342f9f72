#pragma once

#include "dnadice/homotopy/monodromy.hpp"

namespace dnadice::homotopy {

/// Why a list of solutions is believed to be all of them.
enum class evidence { none, trace_test, bound };

struct generic_solutions : fibre {
  evidence complete = evidence::none;
};

/// Every solution at random complex parameters, by monodromy from one. The search ends when it
/// meets the family's bound or passes the trace test. None if the solutions are not isolated.
generic_solutions solve_generic(const compiled_family& system, const settings& limits);

/// Whether `known` holds every solution at its parameters. Those that it lacks are added.
bool trace_test(const compiled_family& system, fibre& known, random_source& random,
                const settings& limits);

}  // namespace dnadice::homotopy
