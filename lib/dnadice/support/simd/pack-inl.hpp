// A fixed number of lanes that behaves as a number, so that `probability<pack<double, 8>>` and
// `tropical<pack<double, 8>>` are semirings, and SIMD code is an instance of the plain recurrences.
//
// Highway includes this file once for each instruction set. The recurrences are compiled for none
// in particular, so call them from a function of the target's namespace marked HWY_FLATTEN.

#if defined(DNADICE_PACK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_PACK_INL
#undef DNADICE_PACK_INL
#else
#define DNADICE_PACK_INL
#endif

#include <hwy/highway.h>

#include <cstddef>

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// How many lanes of `T` one register holds.
template <class T>
inline constexpr std::size_t native_lanes = hn::MaxLanes(hn::ScalableTag<T>());

/// `Size` is a power of two, or a multiple of the register's lanes.
template <class T, std::size_t Size = native_lanes<T>>
struct pack {
  using lane = T;
  using tag = hn::CappedTag<T, Size>;
  static constexpr std::size_t size = Size;
  static constexpr std::size_t part_size = hn::MaxLanes(tag());
  static constexpr std::size_t part_count = Size / part_size;

  hn::Vec<tag> parts[part_count];

  /// Calls `visit(0)` … `visit(part_count - 1)`, unrolled so that the parts stay in registers.
  static void for_parts(const auto& visit) {
#pragma GCC unroll 16
    for (std::size_t p = 0; p < part_count; ++p) visit(p);
  }

  pack() = default;
  explicit pack(T value) {
    for_parts([&](std::size_t p) { parts[p] = hn::Set(tag(), value); });
  }
  // A type with its own copy is passed through memory by callers of every instruction set, which
  // keeps builds right where the calls are not inlined.
  pack(const pack& other) { *this = other; }
  pack& operator=(const pack& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    for_parts([&](std::size_t p) { parts[p] = other.parts[p]; });
    return *this;
  }

  static pack from_parts(const auto& part) {
    pack result;
    for_parts([&](std::size_t p) { result.parts[p] = part(p); });
    return result;
  }
  static pack load(const T* from) {
    return from_parts([&](std::size_t p) { return hn::LoadU(tag(), from + p * part_size); });
  }
  void store(T* to) const {
    for_parts([&](std::size_t p) { hn::StoreU(parts[p], tag(), to + p * part_size); });
  }
};

template <class T, std::size_t Size>
pack<T, Size> operator+(const pack<T, Size>& a, const pack<T, Size>& b) {
  return a.from_parts([&](std::size_t p) { return hn::Add(a.parts[p], b.parts[p]); });
}

template <class T, std::size_t Size>
pack<T, Size> operator-(const pack<T, Size>& a, const pack<T, Size>& b) {
  return a.from_parts([&](std::size_t p) { return hn::Sub(a.parts[p], b.parts[p]); });
}

template <class T, std::size_t Size>
pack<T, Size> operator*(const pack<T, Size>& a, const pack<T, Size>& b) {
  return a.from_parts([&](std::size_t p) { return hn::Mul(a.parts[p], b.parts[p]); });
}

template <class T, std::size_t Size>
pack<T, Size> operator/(const pack<T, Size>& a, const pack<T, Size>& b) {
  return a.from_parts([&](std::size_t p) { return hn::Div(a.parts[p], b.parts[p]); });
}

template <class T, std::size_t Size>
pack<T, Size> max(const pack<T, Size>& a, const pack<T, Size>& b) {
  return a.from_parts([&](std::size_t p) { return hn::Max(a.parts[p], b.parts[p]); });
}

template <class T, std::size_t Size>
pack<T, Size> multiply_add(const pack<T, Size>& a, const pack<T, Size>& b, const pack<T, Size>& c) {
  return a.from_parts(
      [&](std::size_t p) { return hn::MulAdd(a.parts[p], b.parts[p], c.parts[p]); });
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
