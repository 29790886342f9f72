#pragma once

#include <functional>
#include <vector>

#include "catch.hpp"
#include "dnadice/semiring/semiring.hpp"

/// Checks every law on every triple of `samples`. By default their arithmetic must be exact.
template <dnadice::semiring S, class Equal = std::equal_to<>>
void check_semiring_laws(std::vector<typename S::value> samples, Equal equal = {}) {
  samples.push_back(S::zero());
  samples.push_back(S::one());
  for (const auto& a : samples) {
    REQUIRE(equal(S::plus(a, S::zero()), a));
    REQUIRE(equal(S::times(a, S::one()), a));
    REQUIRE(equal(S::times(S::one(), a), a));
    REQUIRE(equal(S::times(a, S::zero()), S::zero()));
    REQUIRE(equal(S::times(S::zero(), a), S::zero()));
    for (const auto& b : samples) {
      REQUIRE(equal(S::plus(a, b), S::plus(b, a)));
      for (const auto& c : samples) {
        REQUIRE(equal(S::plus(S::plus(a, b), c), S::plus(a, S::plus(b, c))));
        REQUIRE(equal(S::times(S::times(a, b), c), S::times(a, S::times(b, c))));
        REQUIRE(equal(S::times(a, S::plus(b, c)), S::plus(S::times(a, b), S::times(a, c))));
        REQUIRE(equal(S::times(S::plus(a, b), c), S::plus(S::times(a, c), S::times(b, c))));
        REQUIRE(equal(dnadice::plus_times<S>(a, b, c), S::plus(a, S::times(b, c))));
      }
    }
  }
}
