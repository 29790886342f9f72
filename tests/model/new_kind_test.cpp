// A kind of model that the library does not know: two dice that take turns.

#include <cmath>

#include "catch.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/model/training.hpp"

using namespace dnadice;

namespace {

class alternating_dice : public any_model {
 public:
  explicit alternating_dice(em::parameters faces) : faces_(std::move(faces)) {}

  static model_ptr read_file(const model_value& file) {
    em::parameters faces = file["even"].distribution(4);
    for (const double p : file["odd"].distribution(4)) faces.push_back(p);
    return std::make_shared<alternating_dice>(faces);
  }

  std::string_view kind() const override { return "alternating"; }
  std::string to_toml() const override {
    return fmt::format("format = 1\nkind = \"alternating\"\neven = {}\nodd = {}\n",
                       toml_array(std::span(faces_).first(4)),
                       toml_array(std::span(faces_).last(4)));
  }
  em::parameter_space parameters(const em::training_options& /*settings*/) const override {
    const auto entries = [](std::string_view name) {
      return name == "even.A"  ? std::vector<std::size_t>{0}
             : name == "odd.A" ? std::vector<std::size_t>{4}
                               : std::vector<std::size_t>{};
    };
    return {faces_, {4, 4}, entries, {}, {{"even.A", "odd.A"}}};
  }
  model_ptr with_parameters(em::parameters values) const override {
    return std::make_shared<alternating_dice>(std::move(values));
  }
  em::e_step e_step(const dataset& data, em::data_part /*part*/,
                    const std::vector<constrained_span>& /*known*/,
                    const em::training_options& /*settings*/) const override {
    const packed_bases& bases = data.records().bases;
    const auto count = [&bases](const em::parameters& at) {
      em::counts found{0, std::vector<double>(8)};
      for (std::uint64_t k = 0; k < bases.size(); ++k) {
        found.uses[k % 2 * 4 + bases[k]] += 1;
        found.log_likelihood += std::log(at[k % 2 * 4 + bases[k]]);
      }
      return em::pass_counts{found};
    };
    return {count, bases.size()};
  }

 private:
  em::parameters faces_;
};

}  // namespace

TEST_CASE("a new kind is opened from its file, and trained with ties, restarts and shards") {
  add_kind({"alternating", alternating_dice::read_file});
  const model_ptr start =
      open_model(model_value::parse(alternating_dice(em::parameters(8, 0.25)).to_toml(), "start"));
  const genome first = make_genome({{"a", "ACAGAG"}});
  const genome second = make_genome({{"b", "CTGA"}});
  const genome both = make_genome({{"a", "ACAGAG"}, {"b", "CTGA"}});
  // Four of the ten letters are A, and each die shares out the rest as its own letters say.
  const std::vector faces{0.4, 0.3, 0.3, 0.0, 0.4, 0.15, 0.3, 0.15};
  const auto expected = Catch::Matchers::Approx(faces).margin(1e-12);
  const em::training_options settings{.pseudocount = 0};

  const trained_model trained = train({start}, both, {{settings, 3}});
  CHECK(trained.search.runs.size() == 3);
  CHECK_THAT(trained.model->parameters({}).start, expected);

  const em::sharded_progress step =
      train_from_counts(*start,
                        {count_shard(*start, first, "a", {}, settings),
                         count_shard(*start, second, "b", {}, settings)},
                        settings);
  CHECK_THAT(step.run.best, expected);
  CHECK_THROWS_WITH(start->make_decoder({}),
                    "a model of kind \"alternating\" cannot cut a record into segments");
}
