#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dnadice/output/report/parametric/parametric_picture.hpp"
#include "dnadice/output/report/parametric/solutions.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::output::report {
namespace {

/// Runs on the records, which stand end to end. Lengths are in per cent, so it fits any screen.
class run_track {
 public:
  run_track(const genome& source, std::vector<hmm::segment> stable)
      : records_(source.records), stable_(std::move(stable)) {
    for (const record& each : records_) offsets_.push_back(offsets_.back() + each.length);
  }

  std::size_t stable_count() const { return stable_.size(); }

  /// A track and a list.
  std::string markup(std::span<const hmm::segment> runs) const {
    std::string marks;
    std::string lines;
    std::size_t next = 0;
    for (const hmm::segment& run : runs) {
      marks += bar(run, palette[1], "run");
      std::uint64_t stable = 0;
      // Each stable run lies within a run of every segmentation.
      for (; next < stable_.size() && stable_[next].record == run.record &&
             stable_[next].end <= run.end;
           ++next) {
        marks += bar(stable_[next], palette[0], "stable");
        stable += stable_[next].length();
      }
      lines += fmt::format(
          "{}  {}\n", position_of(run),
          stable == run.length() ? "stable"
          : stable == 0          ? "not stable"
                        : fmt::format("{} of {} stable", grouped(stable), grouped(run.length())));
    }
    return fmt::format(
        "<svg class=\"runs\" width=\"100%\" height=\"78\" font-size=\"12\">\n{}{}</svg>\n{}",
        frame(), marks,
        runs.empty() ? paragraph("It has no run of the label.") : preformatted(lines));
  }

 private:
  double percent(std::size_t record, std::uint64_t position) const {
    return 100.0 * (offsets_[record] + position - records_[record].start) /
           std::max<double>(offsets_.back(), 1);
  }

  std::string position_of(const hmm::segment& run) const {
    return fmt::format("{}:{}-{}", records_[run.record].name, grouped(run.start + 1),
                       grouped(run.end));
  }

  /// Its outline keeps the shortest in sight.
  std::string bar(const hmm::segment& run, std::string_view colour, std::string_view kind) const {
    const double left = percent(run.record, run.start);
    return fmt::format(
        "<rect class=\"{}\" x=\"{:.3f}%\" width=\"{:.3g}%\" y=\"26\" "
        "height=\"24\"{}><title>{}</title></rect>\n",
        kind, left, percent(run.record, run.end) - left, outlined(colour, colour),
        escaped(position_of(run)));
  }

  std::string frame() const {
    const std::array<legend_entry, 2> legend{
        {{"stable: at every setting", legend_entry::patch, fill(palette[0])},
         {"at this setting", legend_entry::patch, fill(palette[1])}}};
    figure drawn{0, 0, ""};
    draw_legend(drawn, {0, 4}, HUGE_VAL, legend);
    const auto end_label = [&](const record& own, std::uint64_t position) {
      return escaped(fmt::format("{}:{}", shortened(own.name, 90), grouped(position)));
    };
    return fmt::format(
        "{}<rect y=\"53\" width=\"100%\" height=\"1\"/>\n<text y=\"70\">{}</text>\n<text "
        "x=\"100%\" y=\"70\" text-anchor=\"end\">{}</text>\n",
        drawn.markup, end_label(records_.front(), records_.front().start + 1),
        end_label(records_.back(), records_.back().start + records_.back().length));
  }

  const std::vector<record>& records_;
  std::vector<hmm::segment> stable_;
  std::vector<std::uint64_t> offsets_{0};
};

using ranked_segmentations = std::vector<const hmm::segmentation*>;

/// Each takes a decoding and room on the page, so those with the largest shares have one.
std::vector<std::string> run_tracks(const hmm::parametric_decoding& found,
                                    const ranked_segmentations& ranked, const genome& source) {
  constexpr std::uint64_t most_marks = 150'000;
  const run_track track(source, found.stable_runs());
  std::size_t count = 0;
  for (std::uint64_t marks = 0; count < ranked.size() && !source.records.empty(); ++count) {
    marks += 5 + ranked[count]->switches / 2 + source.contigs.size() + track.stable_count();
    if (marks > most_marks) break;
  }
  std::vector<std::string> tracks(count);
  parallel_for(count,
               [&](std::size_t k) { tracks[k] = track.markup(found.labelled_runs(*ranked[k])); });
  return tracks;
}

}  // namespace

picture draw_segmentations(const hmm::parametric_decoding& found, const genome& source,
                           bool with_page) {
  ranked_segmentations ranked;
  for (const hmm::segmentation& each : found.segmentations()) ranked.push_back(&each);
  std::ranges::stable_sort(ranked, std::greater(), &hmm::segmentation::share);
  region_map map{"The segmentations",
                 {"Changes of label", "Labelled letters"},
                 {"Penalty for a change of label", "Bias for a labelled letter"},
                 "Changes of label",
                 "the model itself"};
  region_map::plane& plane =
      map.planes.emplace_back(region_map::plane{"The plane of settings", {}, xy{0, 0}});
  solution_list list{
      "Segmentations",
      {"Share (%)", "Changes", "Labelled", "Penalty", "Bias", "Number", "Log probability"}};
  for (const hmm::segmentation* const each : ranked) {
    const std::string number = std::to_string(each - found.segmentations().data() + 1);
    polygon& region = plane.regions.emplace_back(1).front();
    for (const auto [penalty, bias] : each->polygon) region.push_back({penalty, bias});
    map.solutions.push_back({{1.0 * each->switches, 1.0 * each->labelled},
                             1.0 * each->switches,
                             "segmentation " + number});
    if (list.rows.size() == solution_list::most_rows) continue;
    list.rows.push_back({fmt::format("{:.3g}", 100 * each->share), grouped(each->switches),
                         grouped(each->labelled), grouped(each->middle.penalty, 3),
                         grouped(each->middle.bias, 5), number, grouped(each->log_probability, 2)});
  }
  const std::string title = "Parametric decoding";
  const region_figures drawn(map);
  picture made{arranged(drawn.panels, title), {title, "", {"parametric/solutions.js"}}};
  if (!with_page) return made;
  list.answers = run_tracks(found, ranked, source);
  list.missing = fmt::format(
      "The page has room for the runs of the {} segmentations with the largest shares. The option "
      "--segments gives all.",
      grouped(list.answers.size()));
  list.hint = "The track shows that segmentation's runs of the label, with the records end to end.";
  made.report.body = solutions_section(map, drawn, list);
  return made;
}

}  // namespace dnadice::output::report
