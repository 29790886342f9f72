#include "semiring/laws.hpp"

#include <cmath>
#include <cstdint>

#include "dnadice/semiring/argmax.hpp"
#include "dnadice/semiring/counting.hpp"
#include "dnadice/semiring/log_probability.hpp"
#include "dnadice/semiring/probability.hpp"
#include "dnadice/semiring/tropical.hpp"
#include "dnadice/support/simd/targets.hpp"

// This needs the choice of targets, which comes above.
#include "dnadice/kernel/sparse/advance-inl.hpp"
#include "dnadice/kernel/words/extended-inl.hpp"

using namespace dnadice;
namespace simd = dnadice::HWY_NAMESPACE;

namespace {

bool is_close(double a, double b) { return a == b || std::abs(a - b) < 1e-12; }

/// Packs whose lanes run through the numbers, each from another start.
template <class Pack>
std::vector<Pack> packs_of(const std::vector<typename Pack::lane>& numbers) {
  std::vector<Pack> packs;
  for (std::size_t first = 0; first < numbers.size(); ++first) {
    typename Pack::lane lanes[Pack::size];
    for (std::size_t k = 0; k < Pack::size; ++k)
      lanes[k] = numbers[(first + k * k) % numbers.size()];
    packs.push_back(Pack::load(lanes));
  }
  return packs;
}

auto in_every_lane(auto equal) {
  return [equal]<class Pack>(const Pack& a, const Pack& b) {
    typename Pack::lane lanes[2][Pack::size];
    a.store(lanes[0]);
    b.store(lanes[1]);
    return std::ranges::equal(lanes[0], lanes[1], equal);
  };
}

}  // namespace

TEST_CASE("every semiring obeys the laws") {
  check_semiring_laws<probability<>>({0.5, 0.375, 3, 0x1p-9});
  check_semiring_laws<log_probability<>>({-2000, -1999, -3.5, 0.25}, is_close);
  check_semiring_laws<tropical<>>({-3, 7, 0.25, -1024});
  check_semiring_laws<tropical<std::int16_t>>({-3, 7, 1000});
  check_semiring_laws<tropical<std::int64_t>>({-3, 7, INT64_MAX / 16});
  check_semiring_laws<bounded_tropical<std::int16_t>>({-2000, -3, 7, 2000},
                                                      bounded_tropical<std::int16_t>::same);
  check_semiring_laws<counting<>>({{-3, 1}, {-3, 4}, {2, 5}, {0, 2}});
  check_semiring_laws<argmax>({{-3, 1}, {7, 4}, {100, 2}}, [](const auto& a, const auto& b) {
    return a.score == b.score && (std::isinf(a.score) || a.witness == b.witness);
  });
}

TEST_CASE("packs of lanes obey them too") {
  using reals = simd::lane_pack;
  const auto exactly = in_every_lane(std::equal_to());
  const auto closely = in_every_lane(is_close);
  const std::vector<reals> logs = packs_of<reals>({-200, -199, -3.5, 0.25, -HUGE_VAL});
  check_semiring_laws<probability<reals>>(packs_of<reals>({0.5, 0.375, 3, 0}), exactly);
  check_semiring_laws<tropical<reals>>(logs, exactly);
  check_semiring_laws<log_probability<reals>>(logs, closely);

  using deferred = simd::deferred_log<reals::size>;
  check_semiring_laws<deferred>({{logs[0]}, {logs[1]}, {logs[2], reals(3)}},
                                [&](const auto& a, const auto& b) {
                                  return closely(deferred::settle(a), deferred::settle(b));
                                });
  using extended = simd::extended<reals>;
  check_semiring_laws<extended>(
      {{reals(1.5), reals(-3000)}, {reals(5), reals(-3002)}, {reals(1.25), reals(7)}},
      [&](const auto& a, const auto& b) {
        const auto [x, y] = std::pair(extended::normalised(a), extended::normalised(b));
        return exactly(x.mantissa, y.mantissa) && exactly(x.exponent, y.exponent);
      });
  check_semiring_laws<simd::noting_tropical>(
      {{logs[0]}, {logs[1]}, {logs[2]}},
      [&](const auto& a, const auto& b) { return exactly(a.score, b.score); });

  using scores = simd::pack<std::int16_t, 8>;
  check_semiring_laws<bounded_tropical<scores>>(
      packs_of<scores>({-2000, -3, 7, 2000}), in_every_lane(bounded_tropical<std::int16_t>::same));
}
