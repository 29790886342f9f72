#pragma once

#include <concepts>

namespace dnadice {

/// A semiring names a type of weights and its operations. The laws:
///
///   plus  is associative and commutative, with identity zero();
///   times is associative, with identity one(), and distributes over plus;
///   zero() annihilates under times.
///
/// `times` joins the steps of one path, and `plus` joins alternative paths.
template <class S>
concept semiring = requires(const typename S::value& a) {
  { S::zero() } -> std::same_as<typename S::value>;
  { S::one() } -> std::same_as<typename S::value>;
  { S::plus(a, a) } -> std::same_as<typename S::value>;
  { S::times(a, a) } -> std::same_as<typename S::value>;
};

/// sum ⊕ (a ⊗ b), in one operation where the semiring offers one.
template <semiring S>
typename S::value plus_times(const typename S::value& sum, const typename S::value& a,
                             const typename S::value& b) {
  if constexpr (requires { S::plus_times(sum, a, b); }) {
    return S::plus_times(sum, a, b);
  } else {
    return S::plus(sum, S::times(a, b));
  }
}

}  // namespace dnadice
