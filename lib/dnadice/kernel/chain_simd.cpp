// Compiles the chain's kernels for each instruction set, and picks among them at run time.

#include "dnadice/kernel/chain_simd.hpp"

#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/kernel/chain_simd.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/kernel/sweeps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

template <template <class> class Semiring, std::size_t Tile, bool Unrolled>
constexpr chain_kernels sum_kernels{
    sweeps<Semiring, Tile, Unrolled>::add_product,   sweeps<Semiring, Tile, Unrolled>::advance,
    sweeps<Semiring, Tile, Unrolled>::invert_totals, sweeps<Semiring, Tile, Unrolled>::accumulate,
    sweeps<Semiring, Tile, Unrolled>::integrate,     nullptr};

template <std::size_t Tile, bool Unrolled>
const chain_kernels* kernels_of_shape(arithmetic math) {
  using best = sweeps<tropical, Tile, Unrolled>;
  static constexpr chain_kernels best_kernels{best::add_product, best::advance, nullptr,
                                              nullptr,           nullptr,       best::trace_back};
  if (math.kind == arithmetic::tropical) return &best_kernels;
  if (math.kind == arithmetic::probability) return &sum_kernels<probability, Tile, Unrolled>;
  return &sum_kernels<log_probability, Tile, Unrolled>;
}

const chain_kernels* select_kernels(arithmetic math, const chain_plan& plan) {
  if (!plan.unrolled)
    return plan.tile == 8 ? kernels_of_shape<8, false>(math) : kernels_of_shape<32, false>(math);
  if (plan.tile == 2) return kernels_of_shape<2, true>(math);
  if (plan.tile == 4) return kernels_of_shape<4, true>(math);
  return plan.tile == 8 ? kernels_of_shape<8, true>(math) : kernels_of_shape<16, true>(math);
}

/// Four words fill whole bytes, so every four have the same places in their 64-bit window.
void unpack_words(const packed_bases& bases, const piece& words, std::size_t context,
                  token* tokens) {
  const hn::CappedTag<std::uint64_t, 4> wide;
  const hn::Rebind<token, decltype(wide)> narrow;
  const std::uint64_t first = words.first - context;
  const std::size_t letters = words.letters;
  const std::size_t steps = words.steps;
  std::uint64_t shifts[4];
  for (std::size_t k = 0; k < 4; ++k) shifts[k] = 2 * (first % 4 + k * letters);
  const auto mask = hn::Set(narrow, (1U << (2 * (context + letters))) - 1);
  const auto base = hn::Set(narrow, words.base);
  const std::uint8_t* bytes = bases.data() + first / 4;
#pragma GCC unroll 2
  for (std::size_t t = 0; t < steps; t += 4, bytes += letters) {
    std::uint64_t window = 0;
    std::memcpy(&window, bytes, sizeof window);
    for (std::size_t k = 0; k < 4; k += hn::Lanes(wide)) {
      const auto bits =
          hn::TruncateTo(narrow, hn::Shr(hn::Set(wide, window), hn::LoadU(wide, shifts + k)));
      hn::StoreU(hn::Add(base, hn::And(bits, mask)), narrow, tokens + t + k);
    }
  }
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice {

HWY_EXPORT(select_kernels);
HWY_EXPORT(unpack_words);

const chain_kernels& kernels_for(arithmetic math, const chain_plan& plan) {
  return *HWY_DYNAMIC_DISPATCH(select_kernels)(math, plan);
}

void read_words(const packed_bases& bases, const piece& words, std::size_t context, token* tokens) {
  HWY_DYNAMIC_DISPATCH(unpack_words)(bases, words, context, tokens);
}

}  // namespace dnadice
#endif
