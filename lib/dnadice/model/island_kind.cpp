#include "dnadice/model/island_kind.hpp"

#include <algorithm>
#include <vector>

#include "dnadice/hmm/islands.hpp"

namespace dnadice {
namespace {

/// Turns a segment's expected island bases into those of the other label.
void complement_mass(hmm::segment& each) {
  each.mass = static_cast<double>(each.length()) - each.mass;
}

}  // namespace

bool island_kind::fits(const hmm::model& chain) {
  return chain.setting("reach") && chain.labels().size() == 2 &&
         std::ranges::count(chain.labels(), "island") == 1;
}

decoder island_kind::make_decoder(const decode_options& settings) const {
  if (settings.method || std::ranges::any_of(settings.min_length, [](auto n) { return n > 1; }))
    return hmm_kind::make_decoder(settings);
  return [caller = hmm::island_caller(*states()), other = 1 - label_index("island"),
          confidence = settings.confidence](const genome& source, const hmm::segment_sink& sink) {
    if (!confidence) return caller.decode(source, other, sink);
    std::vector<hmm::segment> segments;
    caller.decode(source, other, hmm::append_to(segments));
    caller.weigh(source, segments);
    for (hmm::segment& each : segments) {
      if (each.label == other) complement_mass(each);
    }
    sink(segments);
  };
}

void island_kind::binned_posteriors(const genome& source, std::span<const std::size_t> labels,
                                    std::uint64_t bin, const hmm::segment_sink& sink) const {
  const std::size_t island = label_index("island");
  std::vector<hmm::segment> asked;
  hmm::island_caller(*states()).binned_posteriors(source, bin,
                                                  [&](std::span<const hmm::segment> bins) {
                                                    asked.clear();
                                                    for (const hmm::segment& each : bins) {
                                                      for (const std::size_t label : labels) {
                                                        asked.emplace_back(each).label = label;
                                                        if (label != island)
                                                          complement_mass(asked.back());
                                                      }
                                                    }
                                                    sink(asked);
                                                  });
}

}  // namespace dnadice
