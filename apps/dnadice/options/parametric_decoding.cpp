#include "options/parametric_decoding.hpp"

#include "dnadice/output/report/parametric/parametric_picture.hpp"
#include "dnadice/output/segmentations.hpp"
#include "dnadice/output/segments.hpp"
#include "dnadice/support/error.hpp"
#include "options/files.hpp"
#include "options/models.hpp"
#include "options/pictures.hpp"

namespace dnadice::cli {
namespace {

std::array<double, 2> chosen_interval(const arguments& given, const std::string& name,
                                      double largest) {
  const std::vector<std::string> ends = given.list(name);
  if (ends.size() != 2) throw usage_error("--{} takes LOW,HIGH, not '{}'", name, given.text(name));
  const auto number = [&](const std::string& typed) {
    arguments alone;
    alone.given[name] = {typed};
    return alone.number(name, -largest, largest);
  };
  return {number(ends[0]), number(ends[1])};
}

}  // namespace

options parametric_decoding_options() {
  return {{"model,m", "MODEL",
           "decode a GENOME by this HMM instead: every segmentation that is best somewhere"},
          {"label", "LABEL", "the label that the bias favours", "island"},
          {"penalty", "LOW,HIGH", "what a change of label costs, in natural logarithms", "-2,10"},
          {"bias", "LOW,HIGH", "what each letter with the label earns", "-0.02,0.02"},
          {"segments", "", "write the label's runs in each segmentation, as BED"}};
}

void run_parametric_decoding(const arguments& given) {
  if (given.has("stable")) given.forbid({"segments"}, "with --stable");
  const auto penalty = chosen_interval(given, "penalty", 1000);
  const auto bias = chosen_interval(given, "bias", 100);
  const hmm::model model = hmm::load_model(given.text("model"));
  const std::size_t label = chosen_label(given, model);
  auto out = open_output(given);
  picture_files pictures(given);
  const genome source = read_inputs(given, model.alphabet());
  const hmm::parametric_decoding found(model, source, label, {penalty[0], bias[0]},
                                       {penalty[1], bias[1]});
  if (given.has("stable")) {
    output::write_segments(out, source, found.stable_runs(), model.labels());
  } else if (given.has("segments")) {
    output::write_segmentation_runs(out, source, found, model.labels());
  } else {
    output::write_segmentations(out, found.segmentations());
  }
  pictures.commit_with(
      out, [&] { return output::report::draw_segmentations(found, source, pictures.with_page()); });
}

}  // namespace dnadice::cli
