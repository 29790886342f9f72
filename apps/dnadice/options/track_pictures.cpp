#include "options/track_pictures.hpp"

#include <fmt/format.h>

#include "dnadice/output/report/tracks/as_segments.hpp"
#include "dnadice/output/report/tracks/track_picture.hpp"

namespace dnadice::cli {
namespace {

std::string decoding_title(const any_model& model, std::optional<decoding> method) {
  if (method == decoding::sample) return "A random path, drawn from the posterior";
  const bool has_threshold = model.states() != nullptr && model.states()->setting("threshold");
  if (method ? method == decoding::posterior : has_threshold) return "Posterior decoding";
  return "The most probable path";
}

}  // namespace

track_pictures::track_pictures(const arguments& given,
                               const std::optional<hmm::island_caller>& caller, bool with_shores)
    : files_(given),
      title_("CpG islands"),
      tracks_({output::report::island_labels(with_shores), false, caller.has_value(), {}}) {
  if (!caller) return;
  tracks_.options.posteriors = [&caller](const genome& batch, std::span<const std::size_t>,
                                         std::uint64_t bin, const hmm::segment_sink& sink) {
    caller->binned_posteriors(batch, bin, sink);
  };
}

track_pictures::track_pictures(const arguments& given, const any_model& model,
                               const decode_options& settings)
    : files_(given),
      title_(decoding_title(model, settings.method)),
      tracks_({model.labels(), true, settings.confidence, {}}) {
  tracks_.options.posteriors = [&model](const genome& batch, std::span<const std::size_t> labels,
                                        std::uint64_t bin, const hmm::segment_sink& sink) {
    model.binned_posteriors(batch, labels, bin, sink);
  };
}

void track_pictures::state_limits(const hmm::model& model) {
  for (const auto& [option, key] :
       {std::pair("threshold", "threshold"), {"min-length", "min_length"}}) {
    if (const auto value = model.setting(key)) files_.assume(option, fmt::format("{}", *value));
  }
}

void track_pictures::add(const genome& batch, std::span<const hmm::island> islands,
                         std::span<const std::string> names) {
  if (wanted()) tracks_.add(batch, output::report::as_segments(islands), names);
}

void track_pictures::add(const genome& batch, std::span<const hmm::segment> segments) {
  if (wanted()) tracks_.add(batch, segments);
}

void track_pictures::commit_with(output::output_file& result) {
  files_.commit_with(
      result, [&] { return output::report::draw_tracks(tracks_, title_, files_.with_page()); });
}

}  // namespace dnadice::cli
