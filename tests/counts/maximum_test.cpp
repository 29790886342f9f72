#include <algorithm>

#include "catch.hpp"
#include "dnadice/counts/counting/data.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::counts {
namespace {

model polynomial_file(const std::string& keys) {
  return open_model(model_value::parse("format = 1\nkind = 'polynomial'\n" + keys, "model"));
}

fit fit_typed(const model& family, std::string_view counts, fit_options options = {}) {
  options.bootstrap = 0;
  return mle(family, [&](const tally&) { return parse_counts(counts, "counts"); }, options);
}

const detail& detail_of(const fit& result, std::string_view key) {
  const auto found = std::ranges::find(result.details, key, &detail::key);
  REQUIRE(found != result.details.end());
  return *found;
}

}  // namespace

TEST_CASE("the sign of a probability at a critical point is exact") {
  const model line = polynomial_file("parameters = ['t']\np = ['t', '9/7 - 2*t', 't - 2/7']");
  const auto positive = [&](const char* counts) {
    return fit_typed(line, counts, {.all = true}).critical.value_or(critical_set{}).positive;
  };
  CHECK(positive("4,5,0") == 0);
  CHECK(positive("400000000000000001,500000000000000000,0") == 1);
  CHECK(positive("399999999999999999,500000000000000000,0") == 0);
}

TEST_CASE("a maximum at a cusp is the cusp") {
  const fit tip =
      fit_typed(polynomial_file("parameters = ['s', 't']\np = ['s*t', 's*(1-t)', '1-s']\n"
                                "constraints = ['(t - 1/3)^2 <= (s - 3/5)^3', 's <= 1']"),
                "3,6,90");
  CHECK(tip.theta[0].value == Approx(0.6).epsilon(1e-12));
  CHECK(tip.theta[1].value == Approx(1.0 / 3).epsilon(1e-12));
  const fit curve = fit_typed(
      polynomial_file("outcomes = ['a', 'b', 'c']\nequations = ['(p0 - c)^2 - (2*p1 - 1)^3']"),
      "30,20,30");
  CHECK(curve.p[1] == Approx(0.5).epsilon(1e-12));
  CHECK_FALSE(curve.tests.value_or(goodness{}).g_p_value);
}

TEST_CASE("parameters that the data do not determine are marked as examples") {
  const fit product = fit_typed(
      polynomial_file("parameters = ['a', 'b', 'c']\np = ['a*b*c', 'a*b*(1-c)', '1-a*b']"),
      "3,5,9");
  CHECK(product.theta[0].is_example);
  CHECK(product.theta[1].is_example);
  CHECK_FALSE(product.theta[2].is_example);
}

TEST_CASE("a mixture of two has a range of weights") {
  // The columns lie at ±1 on a line that leaves the simplex at ±5.
  for (const std::uint64_t seed : {1, 2}) {
    const fit blocks = fit_typed(open_model("rank:3x3:2"), "3,2,0;2,3,0;0,0,0", {.seed = seed});
    const auto ranges = std::get<std::vector<std::vector<double>>>(
        detail_of(blocks, "mixture_weight_ranges").value);
    CHECK(ranges[0][0] == Approx(1.0 / 6));
    CHECK(ranges[0][1] == Approx(5.0 / 6));
    CHECK(detail_of(blocks, "mixture_weights").is_example);
  }
  CHECK_FALSE(
      detail_of(fit_typed(open_model("rank:2x2:2"), "3,0;0,5"), "mixture_weights").is_example);
}

TEST_CASE("a square table that is nearly symmetric is not taken for samples") {
  const model star = open_model("brownian:[&R] (a,b,c);");
  CHECK_THROWS_WITH(fit_typed(star, "4,1,2;1,3,2;2,2.001,5", {.samples = 50}),
                    contains("row 2, column 3 is 2, but row 3, column 2 is 2.001"));
}

TEST_CASE("a long Markov chain lists only the contexts that occur") {
  const auto words = [](const tally&) {
    return parse_table("AAAAAAAAAAC,3\nCAAAAAAAAAG,1\nGCCCCCCCCCT,2", "words");
  };
  const fit chain = mle(open_model("markov:9"), words, {.bootstrap = 0});
  REQUIRE(chain.theta.size() == 8);
  CHECK(chain.theta[1].name == "P(C|AAAAAAAAA)");
  CHECK(chain.theta[1].exact == rational(3, 4));
  CHECK(chain.exact_p[1] == rational(3, 8));
}

TEST_CASE("long fits stop when asked") {
  for (const char* name : {"cegm:2:6", "rank:3x3:2"}) {
    std::stop_source source;
    const job_scope job({.stop = source.get_token()});
    source.request_stop();
    CHECK_THROWS_AS(fit_typed(open_model(name), "9,2,3,1,8,2,4,1,7", {.all = true}), stopped);
  }
}

}  // namespace dnadice::counts
