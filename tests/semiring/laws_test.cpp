#include "semiring/laws.hpp"

#include "dnadice/semiring/counting.hpp"
#include "dnadice/semiring/log_probability.hpp"
#include "dnadice/semiring/probability.hpp"
#include "dnadice/semiring/tropical.hpp"

using namespace dnadice;

TEST_CASE("every semiring obeys the laws") {
  check_semiring_laws<probability<>>({0.5, 0.375, 3, 0x1p-9});
  check_semiring_laws<log_probability<>>({-2000, -1999, -3.5, 0.25}, [](double a, double b) {
    return a == b || std::abs(a - b) < 1e-12;
  });
  check_semiring_laws<tropical<>>({-3, 7, 0.25, -1024});
  check_semiring_laws<counting<>>({{-3, 1}, {-3, 4}, {2, 5}, {0, 2}});
}
