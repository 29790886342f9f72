// Choices between packs, lane by lane. Highway includes this file once for each instruction set.

#if defined(DNADICE_SELECT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_SELECT_INL
#undef DNADICE_SELECT_INL
#else
#define DNADICE_SELECT_INL
#endif

#include "dnadice/support/simd/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

template <class Lanes>
Lanes where_equal(const Lanes& a, const Lanes& b, const Lanes& yes, const Lanes& no) {
  return Lanes::from_parts([&](std::size_t p) {
    return hn::IfThenElse(hn::Eq(a.parts[p], b.parts[p]), yes.parts[p], no.parts[p]);
  });
}

template <class Lanes>
Lanes where_above(const Lanes& a, const Lanes& b, const Lanes& yes, const Lanes& no) {
  return Lanes::from_parts([&](std::size_t p) {
    return hn::IfThenElse(hn::Gt(a.parts[p], b.parts[p]), yes.parts[p], no.parts[p]);
  });
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
