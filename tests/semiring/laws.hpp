#pragma once

#include <vector>

#include "catch.hpp"
#include "dnadice/semiring/semiring.hpp"

/// Checks every law on every triple of `samples`, for which arithmetic must be exact.
template <dnadice::semiring S>
void check_semiring_laws(std::vector<typename S::value> samples) {
  samples.push_back(S::zero());
  samples.push_back(S::one());
  for (const auto& a : samples) {
    REQUIRE((S::plus(a, S::zero()) == a));
    REQUIRE((S::times(a, S::one()) == a && S::times(S::one(), a) == a));
    REQUIRE((S::times(a, S::zero()) == S::zero() && S::times(S::zero(), a) == S::zero()));
    for (const auto& b : samples) {
      REQUIRE((S::plus(a, b) == S::plus(b, a)));
      for (const auto& c : samples) {
        REQUIRE((S::plus(S::plus(a, b), c) == S::plus(a, S::plus(b, c))));
        REQUIRE((S::times(S::times(a, b), c) == S::times(a, S::times(b, c))));
        REQUIRE((S::times(a, S::plus(b, c)) == S::plus(S::times(a, b), S::times(a, c))));
        REQUIRE((S::times(S::plus(a, b), c) == S::plus(S::times(a, c), S::times(b, c))));
        REQUIRE((dnadice::plus_times<S>(a, b, c) == S::plus(a, S::times(b, c))));
      }
    }
  }
}
