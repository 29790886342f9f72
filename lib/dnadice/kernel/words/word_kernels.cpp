// Compiles the chain's kernels for each instruction set, and picks among them at run time.

#include "dnadice/kernel/words/word_kernels.hpp"

#include <cstring>

#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/kernel/words/word_kernels.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/kernel/words/sweeps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

template <template <class> class Semiring, std::size_t Tile, bool Unrolled>
constexpr word_kernels sum_kernels{
    sweeps<Semiring, Tile, Unrolled>::add_product,   sweeps<Semiring, Tile, Unrolled>::advance,
    sweeps<Semiring, Tile, Unrolled>::invert_totals, sweeps<Semiring, Tile, Unrolled>::accumulate,
    sweeps<Semiring, Tile, Unrolled>::integrate,     nullptr};

template <std::size_t Tile, bool Unrolled>
const word_kernels* kernels_of_shape(arithmetic math) {
  using best = sweeps<tropical, Tile, Unrolled>;
  static constexpr word_kernels best_kernels{best::add_product, best::advance, nullptr,
                                             nullptr,           nullptr,       best::trace_back};
  if (math.kind == arithmetic::tropical) return &best_kernels;
  if (math.kind == arithmetic::probability) return &sum_kernels<probability, Tile, Unrolled>;
  return &sum_kernels<extended, Tile, Unrolled>;
}

const word_kernels* select_kernels(arithmetic math, const word_plan& plan) {
  if (!plan.unrolled)
    return plan.tile == 8 ? kernels_of_shape<8, false>(math) : kernels_of_shape<32, false>(math);
  if (plan.tile == 2) return kernels_of_shape<2, true>(math);
  if (plan.tile == 4) return kernels_of_shape<4, true>(math);
  return plan.tile == 8 ? kernels_of_shape<8, true>(math) : kernels_of_shape<16, true>(math);
}

/// Four words fill whole bytes, so every four have the same places in their 64-bit window.
void unpack_words(const std::uint8_t* packed, const step_run& words, const word_plan& plan,
                  token* tokens) {
  const hn::CappedTag<std::uint64_t, 4> wide;
  const hn::Rebind<token, decltype(wide)> narrow;
  const std::uint64_t first_bit = (words.first - plan.context) * plan.bits;
  const std::size_t bits_a_word = words.letters * plan.bits;
  const std::size_t steps = words.steps;
  std::uint64_t shifts[4];
  for (std::size_t k = 0; k < 4; ++k) shifts[k] = first_bit % 8 + k * bits_a_word;
  const auto mask = hn::Set(narrow, (1U << (plan.context * plan.bits + bits_a_word)) - 1);
  const auto base = hn::Set(narrow, words.base);
  const std::uint8_t* bytes = packed + first_bit / 8;
#pragma GCC unroll 2
  for (std::size_t t = 0; t < steps; t += 4, bytes += bits_a_word / 2) {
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

const word_kernels& kernels_for(arithmetic math, const word_plan& plan) {
  return *HWY_DYNAMIC_DISPATCH(select_kernels)(math, plan);
}

void read_words(const std::uint8_t* packed, const step_run& words, const word_plan& plan,
                token* tokens) {
  HWY_DYNAMIC_DISPATCH(unpack_words)(packed, words, plan, tokens);
}

}  // namespace dnadice
#endif
