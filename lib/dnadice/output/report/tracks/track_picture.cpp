#include "dnadice/output/report/tracks/track_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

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
    for (; bin >= coarse && bin > fine; bin /= factor)
      add({tracks, bin}, bin * fewest_bins, grouped(bin));
    add({tracks, fine, coarse}, 0,
        fine < coarse
            ? fmt::format("{} (near short segments) or {}", grouped(fine), grouped(coarse))
            : grouped(fine));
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

  /// What a reader must know of a level.
  std::string caption(const track_drawing& drawing, std::string_view bin_width) const {
    std::string text = fmt::format("Curves are means over bins of length {}.", bin_width);
    const auto is_exact = [&](const lane& own) { return drawing.shows_segments(own); };
    if (std::ranges::all_of(tracks_.lanes, is_exact)) return text;
    return text + " Where segments are dense, a lane's height is their share of the bin" +
           (std::ranges::all_of(tracks_.lanes, &lane::draws_all)
                ? "; zoom in to see each."
                : ": they are too many for the page to hold. A report of a smaller region has "
                  "each.");
  }

  void add(const track_drawing& drawing, std::uint64_t least_span, std::string_view bin_width) {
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
    frames.markup += fmt::format(
        "<g class=\"frame\" display=\"none\" data-least-span=\"{}\" data-caption=\"{}\">\n{}</g>\n",
        least_span, escaped(caption(drawing, bin_width)), drawing.frame().markup);
    ++levels_;
    if (least_span == 0) add_view(drawing);
  }

  /// The place for the tiles, a mark for what is picked, and the x axis with one tick for the
  /// script to copy.
  void add_view(const track_drawing& drawing) {
    constexpr double bottom_margin = 26;
    frames.height = bottom_margin + drawing.bottom().frame.high.y;
    frames.title = drawing.frame().title;
    frames.markup += fmt::format("<svg class=\"view\" x=\"{}\" width=\"{}\" height=\"{}\"/>\n",
                                 track_drawing::left, track_drawing::view_width, frames.height);
    const plot_area bottom = drawing.bottom();
    frames.markup +=
        fmt::format("<rect class=\"spot\" y=\"2\" height=\"{}\"/>\n", bottom.frame.high.y - 2);
    bottom.draw_x_axis(frames);
    frames.markup += "<g class=\"ruler\"><g>\n";
    bottom.draw_x_tick(frames, {0, ""});
    frames.markup += "</g></g>\n";
  }

  const genome_tracks& tracks_;
  std::size_t levels_ = 0;
};

std::string record_menu(const genome_tracks& tracks) {
  std::string items;
  for (const record_track& each : tracks.records) {
    const record& place = each.place;
    items +=
        menu_item(title_of(place),
                  fmt::format(R"( data-name="{}" data-alias="{}" data-start="{}" data-end="{}")",
                              escaped(place.name), escaped(place.alias), place.start,
                              place.start + place.length));
  }
  return items;
}

std::string label_menu(const genome_tracks& tracks) {
  std::string items;
  for (std::size_t k = 0; k < tracks.totals.size(); ++k) {
    if (tracks.totals[k].segments > 0)
      items += menu_item(tracks.options.labels[k], fmt::format(R"( value="{}")", k));
  }
  return items;
}

std::string summary_table(const genome_tracks& tracks) {
  sortable_table table("labels", {"Label", "Segments", "Share (%)", "Mean length",
                                  tracks.is_dna ? "Bases" : "Symbols"});
  for (std::size_t k = 0; k < tracks.totals.size(); ++k) {
    const auto [segments, letters] = tracks.totals[k];
    table.add({tracks.options.labels[k], grouped(segments),
               grouped(100.0 * letters / std::max<double>(tracks.letters_seen, 1), 2),
               segments > 0 ? grouped(1.0 * letters / segments) : "", grouped(letters)});
  }
  return table.element();
}

/// The script reads the first four columns, and each row's record and label from its data.
std::string segment_table(const genome_tracks& tracks) {
  std::vector<listed_segment> all;
  std::string left_out;
  for (const lane& each : tracks.lanes) {
    all.insert(all.end(), each.listed.begin(), each.listed.end());
    if (each.lists_all) continue;
    left_out +=
        notice(fmt::format("Of {}, only the longest {} segments of {} are listed.", each.name,
                           grouped(each.listed.size()), grouped(each.totals.segments)));
  }
  std::ranges::stable_sort(all, {}, [](const listed_segment& each) {
    return std::pair(each.place.record, each.place.start);
  });
  const bool named = !all.empty() && !all[0].name.empty();
  const bool stranded =
      std::ranges::any_of(all, [](const listed_segment& each) { return each.place.strand != '.'; });
  std::vector<std::string> headings{named ? "Name" : "Label", "Record", "Start", "End"};
  if (stranded) headings.emplace_back("Strand");
  headings.emplace_back("Length");
  if (tracks.options.weighed)
    headings.emplace_back(tracks.options.of_genes ? "Confidence" : "Posterior");
  if (tracks.is_dna) headings.emplace_back("GC (%)");
  if (tracks.shows_cpg()) headings.emplace_back("CpG obs./exp.");
  sortable_table table("segments", headings);
  std::size_t record = 0;
  for (const auto& [place, name, counts] : all) {
    while (tracks.records[record].number != place.record) ++record;
    std::vector<std::string> cells{named ? name : tracks.options.labels[place.label],
                                   tracks.records[record].place.name, std::to_string(place.start),
                                   std::to_string(place.end)};
    if (stranded) cells.emplace_back(1, place.strand);
    cells.push_back(std::to_string(place.length()));
    if (tracks.options.weighed)
      cells.push_back(std::isnan(place.mass) ? "" : grouped(place.mean_posterior(), 2));
    if (tracks.is_dna) cells.push_back(grouped(100 * counts.gc_share(), 1));
    if (tracks.shows_cpg()) cells.push_back(grouped(counts.cpg_ratio(), 2));
    table.add(cells, fmt::format("{} {}", record, place.label));
  }
  return table.element() + left_out;
}

/// What the tracks have no room for.
std::string track_notices(const genome_tracks& tracks) {
  std::string markup;
  if (tracks.records_seen > genome_tracks::most_records) {
    markup += notice(fmt::format("The tracks and the list have only the longest {} of {} records.",
                                 grouped(tracks.records.size()), grouped(tracks.records_seen)));
  }
  if (tracks.totals.size() > tracks.lanes.size()) {
    markup += notice(
        fmt::format("The first {} of {} labels have a lane each, and the others share the last.",
                    tracks.lanes.size() - 1, grouped(tracks.totals.size())));
  }
  return markup;
}

/// The bins widen until the tiles fit the budget.
std::string browser(const genome_tracks& tracks, std::size_t budget) {
  const std::string table = segment_table(tracks);
  for (std::uint64_t fine = tracks.fine;; fine *= 2) {
    const zoom_levels levels(tracks, fine);
    if (levels.tiles.size() + table.size() > budget && fine < 64 * tracks.coarse) continue;
    return fmt::format(
        fmt::runtime(source_file("tracks/browser.html")),
        fmt::arg("posterior", tracks.posterior_lanes() > 0),
        fmt::arg("notices", track_notices(tracks)), fmt::arg("records", record_menu(tracks)),
        fmt::arg("figure", levels.frames.element()), fmt::arg("labels", label_menu(tracks)),
        fmt::arg("table", table), fmt::arg("tiles", levels.tiles));
  }
}

}  // namespace

picture draw_tracks(const genome_tracks& tracks, std::string title, bool with_page) {
  picture made{track_overview(tracks), {std::move(title)}};
  if (!with_page) return made;
  std::string& body = made.report.body;
  body = summary_table(tracks);
  if (tracks.records.empty()) return made;
  if (tracks.records.size() > 1)
    body += heading("All records") + "<figure class=\"overview\">" + made.plot.element() +
            "</figure>\n";
  body += browser(tracks, page_budget - std::min(body.size(), page_budget));
  if (std::ranges::any_of(tracks.totals, &segment_totals::segments))
    body += gallery(std::array{length_figure(tracks)});
  made.report.scripts = {"tracks/position.js", "tracks/track_view.js", "tracks/browser.js"};
  return made;
}

}  // namespace dnadice::output::report
