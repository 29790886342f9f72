#include "dnadice/output/report/tracks/track_picture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dnadice/output/report/tracks/track_drawing.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::output::report {
namespace {

/// The frames and tiles of the browser's levels, from the widest view to the closest.
class zoom_levels {
 public:
  zoom_levels(const genome_tracks& tracks, std::uint64_t fine) : tracks_(tracks) {
    constexpr std::uint64_t factor = 4;
    constexpr std::uint64_t fewest_bins = 250;
    const std::uint64_t coarse = std::max(fine, tracks.coarse);
    std::uint64_t longest = 0;
    for (const record_track& each : tracks.records) longest = std::max(longest, each.place.length);
    std::uint64_t bin = coarse;
    while (bin * factor * fewest_bins <= longest) bin *= factor;
    for (; bin >= coarse && bin > fine; bin /= factor) add({tracks, bin}, bin * fewest_bins);
    add({tracks, fine, coarse}, 0);
  }

  figure frames{track_drawing::width, 0, ""};
  std::string tiles;

 private:
  struct tile {
    std::size_t record;
    std::size_t first;
    std::size_t end;
  };

  std::vector<tile> cut(const track_drawing& drawing, std::uint64_t least_span) const {
    constexpr std::size_t most_bins = 2048;
    // Browsers draw in single precision, so a tile may be only so many views wide.
    const std::uint64_t widest = std::max<std::uint64_t>(1 << 21, 16 * least_span);
    std::vector<tile> parts;
    for (std::size_t record = 0; record < tracks_.records.size(); ++record) {
      if (tracks_.records[record].place.length < least_span) continue;
      const bins& sums = drawing.of(record);
      for (std::size_t first = 0, end = 1; end <= sums.size(); ++end) {
        const bool full = end - first == most_bins || sums.edges[end] - sums.edges[first] >= widest;
        if (full || end == sums.size()) parts.push_back({record, std::exchange(first, end), end});
      }
    }
    return parts;
  }

  void add(const track_drawing& drawing, std::uint64_t least_span) {
    const std::vector<tile> parts = cut(drawing, least_span);
    parallel_in_order(parts.size(), [&](std::size_t k) {
      const auto [record, first, end] = parts[k];
      const std::vector<std::uint64_t>& edges = drawing.of(record).edges;
      const std::string place = fmt::format(R"(class="tile" data-place="{} {} {} {}")", record,
                                            levels_, edges[first], edges[end]);
      return [this, element = hidden_data(place, packed(drawing.marks(record, first, end)))] {
        tiles += element;
      };
    });
    frames.markup +=
        fmt::format("<g class=\"frame\" display=\"none\" data-least-span=\"{}\">\n{}</g>\n",
                    least_span, drawing.frame().markup);
    ++levels_;
    if (least_span == 0) add_view(drawing);
  }

  /// The place for the tiles, and the x axis with one tick for the script to copy.
  void add_view(const track_drawing& drawing) {
    frames.height = drawing.frame().height;
    frames.title = drawing.frame().title;
    frames.markup += fmt::format("<svg class=\"view\" x=\"{}\" width=\"{}\" height=\"{}\"/>\n",
                                 track_drawing::left, track_drawing::view_width, frames.height);
    plot_area bottom = drawing.bottom();
    bottom.x.title = "Position (bases)";
    bottom.draw_x_axis(frames);
    frames.markup += "<g class=\"ruler\"><g>\n";
    bottom.draw_x_tick(frames, {0, ""});
    frames.markup += "</g></g>\n";
  }

  const genome_tracks& tracks_;
  std::size_t levels_ = 0;
};

std::string browser(const genome_tracks& tracks, std::size_t budget) {
  std::vector<std::string> names;
  std::vector<std::string> extents;
  for (const record_track& each : tracks.records) {
    names.push_back(shortened(each.place.name, 1000));
    extents.push_back(fmt::format("{}-{}", each.place.start, each.place.start + each.place.length));
  }
  for (std::uint64_t fine = tracks.fine;; fine *= 2) {
    const zoom_levels levels(tracks, fine);
    if (levels.tiles.size() > budget && fine < 64 * tracks.coarse) continue;
    const std::string widths =
        fine < tracks.coarse ? fmt::format("{} bases near short segments, and of {} elsewhere",
                                           grouped(fine), grouped(tracks.coarse))
                             : fmt::format("{} bases", grouped(fine));
    return fmt::format(fmt::runtime(source_file("tracks/browser.html")),
                       fmt::arg("records", fmt::join(extents, " ")),
                       fmt::arg("choices", options_element("Record", names)),
                       fmt::arg("figure", levels.frames.element()), fmt::arg("widths", widths),
                       fmt::arg("tiles", levels.tiles));
  }
}

std::string summary_table(const genome_tracks& tracks) {
  sortable_table table({"Label", "Segments", "Bases", "Share (%)", "Mean length"});
  for (const lane& each : tracks.lanes) {
    table.add({each.name, grouped(each.segments), grouped(each.letters),
               grouped(100.0 * each.letters / std::max<double>(tracks.letters_seen, 1), 2),
               each.segments > 0 ? grouped(1.0 * each.letters / each.segments) : ""});
  }
  return table.element();
}

std::string segment_table(const genome_tracks& tracks) {
  std::vector<listed_segment> all;
  std::string notes;
  for (const lane& each : tracks.lanes) {
    all.insert(all.end(), each.listed.begin(), each.listed.end());
    if (each.lists_all) continue;
    notes +=
        fmt::format("Of {}, the longest {} are listed. ", each.name, grouped(each.listed.size()));
  }
  std::ranges::sort(all, {}, [](const listed_segment& each) {
    return std::pair(each.place.record, each.place.start);
  });
  std::vector<std::string> headings{"Record", "Start",  "End",          "Label",
                                    "Length", "GC (%)", "CpG obs./exp."};
  if (tracks.options.weighed) headings.emplace_back("Posterior");
  sortable_table table(headings);
  std::size_t record = 0;
  for (const auto& [place, counts] : all) {
    while (tracks.records[record].number != place.record) ++record;
    std::vector<std::string> cells{
        tracks.records[record].place.name, std::to_string(place.start),
        std::to_string(place.end),         tracks.options.labels[place.label],
        std::to_string(place.length()),    grouped(100 * counts.gc_share(), 1),
        grouped(counts.cpg_ratio(), 2)};
    if (tracks.options.weighed) cells.push_back(grouped(place.mean_posterior(), 2));
    table.add(cells, std::to_string(record));
  }
  return table.element() + paragraph(notes + "Starts count from 0, as in BED.");
}

}  // namespace

picture draw_tracks(const genome_tracks& tracks, std::string title, bool with_page) {
  picture made{track_overview(tracks), {std::move(title), "", "tracks/browser.js"}};
  if (!with_page) return made;
  std::string& body = made.report.body;
  body = summary_table(tracks);
  if (tracks.records_seen > genome_tracks::most_records) {
    body += paragraph(fmt::format("The tracks and the list show the longest {} of {} records.",
                                  grouped(tracks.records.size()), grouped(tracks.records_seen)));
  }
  if (tracks.records.size() > 1)
    body += heading("All records") + "<figure>" + made.plot.element() + "</figure>\n";
  const std::string rest =
      heading("Segments") + segment_table(tracks) + gallery(std::array{length_figure(tracks)});
  if (!tracks.records.empty()) {
    const std::size_t taken = std::min(body.size() + rest.size(), page_budget);
    body += heading("Along a record") + browser(tracks, page_budget - taken);
  }
  body += rest;
  return made;
}

}  // namespace dnadice::output::report
