// Quad-doubles in lanes (Hida, Li and Bailey 2001), for the few paths that exhaust double-doubles.
// No certificate rests on them.

#if defined(DNADICE_HOMOTOPY_QUAD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_HOMOTOPY_QUAD_INL
#undef DNADICE_HOMOTOPY_QUAD_INL
#else
#define DNADICE_HOMOTOPY_QUAD_INL
#endif

#include "dnadice/homotopy/numbers-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::homotopy::HWY_NAMESPACE {

/// The sum of its parts, each about the rounding error of the one before.
struct quad {
  static constexpr std::size_t size = 4;
  std::array<lanes, size> parts;

  quad() = default;
  explicit quad(const lanes& value) : parts{value, lanes(0), lanes(0), lanes(0)} {}

  /// Adds to one part, and each rounding error to the next.
  template <std::size_t Level>
  void add(lanes value) {
    for (std::size_t k = Level; k + 1 < size; ++k) add_exactly(parts[k], value);
    parts.back() = parts.back() + value;
  }
  /// Adds the products of parts that are of the size of part `Level`, and all smaller ones.
  template <std::size_t Level>
  void add_products(const quad& a, const quad& b) {
    for (std::size_t i = 0; i <= Level; ++i) {
      const lanes rounded = a.parts[i] * b.parts[Level - i];
      add<Level>(rounded);
      if constexpr (Level + 1 < size) {
        add<Level + 1>(product_error(a.parts[i], b.parts[Level - i], rounded));
      }
    }
    if constexpr (Level + 1 < size) add_products<Level + 1>(a, b);
  }
  /// The second sweep moves the parts up after the first of them have cancelled.
  void normalise() {
    for (int sweep = 0; sweep < 2; ++sweep) {
      for (std::size_t k = size - 1; k > 0; --k) add_exactly(parts[k - 1], parts[k]);
    }
  }
};

inline lanes leading(const quad& a) { return a.parts[0]; }
inline lanes trailing(const quad& a) { return a.parts[1] + a.parts[2] + a.parts[3]; }

HWY_NOINLINE HWY_FLATTEN inline void add_product(quad& total, const quad& a, const quad& b) {
  quad sum = total;
  sum.add_products<0>(a, b);
  sum.normalise();
  total = sum;
}
inline quad negated(quad a) {
  for (lanes& part : a.parts) part = negated(part);
  return a;
}
inline void subtract_product(quad& total, const quad& a, const quad& b) {
  add_product(total, negated(a), b);
}
inline quad operator-(quad a, const quad& b) {
  add_product(a, b, quad(lanes(-1)));
  return a;
}
inline quad operator*(const quad& a, const quad& b) {
  quad total(lanes(0));
  add_product(total, a, b);
  return total;
}
inline quad inverse(const quad& a) {
  quad guess(inverse(leading(a)));
  for (int round = 0; round < 2; ++round) add_product(guess, guess, quad(lanes(1)) - a * guess);
  return guess;
}
inline quad choose(lane_mask where, quad a, const quad& b) {
  for (std::size_t k = 0; k < quad::size; ++k) a.parts[k] = choose(where, a.parts[k], b.parts[k]);
  return a;
}

}  // namespace dnadice::homotopy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
