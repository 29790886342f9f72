#include "options/track_pictures.hpp"

#include "dnadice/hmm/posterior.hpp"
#include "dnadice/output/report/tracks/as_segments.hpp"
#include "dnadice/output/report/tracks/track_picture.hpp"

namespace dnadice::cli {

track_pictures::track_pictures(const arguments& given,
                               const std::optional<hmm::island_caller>& caller)
    : files_(given), title_("CpG islands"), tracks_({{"island"}, false, caller.has_value(), {}}) {
  if (!caller) return;
  tracks_.options.posteriors = [&caller](const genome& batch, std::size_t, std::uint64_t bin,
                                         const hmm::segment_sink& sink) {
    caller->binned_posteriors(batch, bin, sink);
  };
}

track_pictures::track_pictures(const arguments& given, const any_model& model, bool weighed)
    : files_(given), title_("Decoding"), tracks_({model.labels(), true, weighed, {}}) {
  tracks_.options.posteriors = [&model](const genome& batch, std::size_t label, std::uint64_t bin,
                                        const hmm::segment_sink& sink) {
    model.binned_posteriors(batch, label, bin, sink);
  };
}

void track_pictures::add(const genome& batch, std::span<const hmm::island> islands) {
  if (wanted()) add(batch, output::report::as_segments(islands));
}

void track_pictures::add(const genome& batch, std::span<const hmm::segment> segments) {
  if (wanted()) tracks_.add(batch, segments);
}

void track_pictures::commit_with(output::output_file& result) {
  files_.commit_with(
      result, [&] { return output::report::draw_tracks(tracks_, title_, files_.with_page()); });
}

}  // namespace dnadice::cli
