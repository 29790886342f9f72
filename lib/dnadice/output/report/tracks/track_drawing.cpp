#include "dnadice/output/report/tracks/track_drawing.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace dnadice::output::report {
namespace {

constexpr std::string_view cpg_colour = "#555555";
constexpr std::string_view gc_colour = "#999999";
constexpr std::string_view gap_colour = "#f0ebe0";

/// Over at least a hundred letters, since fewer show only noise.
cpg_counts composition_around(const bins& sums, std::size_t bin) {
  std::size_t first = bin;
  std::size_t end = bin + 1;
  const auto narrow = [&](std::size_t k) { return sums.edges[k + 1] - sums.edges[k] < 100; };
  for (bool grew = true; grew && sums.edges[end] - sums.edges[first] < 100;) {
    const std::size_t before = end - first;
    first -= first > 0 && narrow(first - 1);
    end += end < sums.size() && narrow(end);
    grew = end - first > before;
  }
  cpg_counts counts;
  for (std::size_t k = first; k < end; ++k) {
    const auto sum = [&](bins::column of) { return static_cast<std::uint64_t>(sums[k][of]); };
    counts += {sum(bins::letters), sum(bins::c), sum(bins::g), sum(bins::cpg)};
  }
  return counts;
}

/// The area under `value_of(bin)`, in whole pixels of height. Steps are relative, which packs well.
std::string area_marks(const bins& sums, std::size_t first, std::size_t end, const plot_area& area,
                       std::string_view style, const auto& value_of) {
  std::string steps;
  long height = 0;
  std::size_t drawn = first;
  for (std::size_t bin = first; bin <= end; ++bin) {
    const double share = bin < end ? area.y.share(value_of(bin)) : 0;
    const long next = share > 0 ? std::lround(std::min(share, 1.0) * area.frame.size().y) : 0;
    if (next == height) continue;
    fmt::format_to(std::back_inserter(steps), FMT_COMPILE("h{}v{}"),
                   sums.edges[bin] - sums.edges[drawn], height - next);
    height = next;
    drawn = bin;
  }
  if (steps.empty()) return "";
  return fmt::format("<path{} d=\"M0 {}{}z\"/>\n", style, area.frame.high.y, steps);
}

/// Says whose a path is, and what a pixel of its height is worth.
std::string marked_as(std::string_view kind, const lane& own, const plot_area& area) {
  return fmt::format(R"( class="{}" data-name="{}" data-unit="{:.4g}")", kind,
                     escaped(shortened(own.name, 300)), area.y.high / area.frame.size().y);
}

/// Widens the range to round numbers.
void set_range(axis& scale, double low, double high) {
  const double step = round_step(std::max(high - low, 0.01) / 4);
  scale.low = step * std::floor(low / step);
  scale.high = std::max(step * std::ceil(high / step - 1e-6), scale.low + step);
}

axis position_axis(const record& place) {
  const auto [unit, name] = place.length >= 2'000'000 ? std::pair(1e6, " (Mb)")
                            : place.length >= 2000    ? std::pair(1e3, " (kb)")
                                                      : std::pair(1.0, "");
  return linear_axis(fmt::format("Position in record {}{}", shortened(place.name, 500), name),
                     place.start / unit, (place.start + place.length) / unit, 1 / unit, 10);
}

}  // namespace

track_drawing::track_drawing(const genome_tracks& tracks, std::uint64_t bin)
    : tracks_(tracks), bin_(bin), thinnest_mark_(std::max<std::uint64_t>(bin / 3, 1)) {
  for (const record_track& each : tracks.records) bins_.push_back(each.sums.merged(bin, bin));
  fit_axes();
  draw_frame();
}

track_drawing::track_drawing(const genome_tracks& tracks, std::uint64_t fine, std::uint64_t coarse)
    : tracks_(tracks), bin_(fine), is_closest_(true) {
  for (const record_track& each : tracks.records) bins_.push_back(each.sums.merged(fine, coarse));
  draw_frame();
}

void track_drawing::fit_axes() {
  polygon compositions;
  double share = tracks_.options.covers_all ? 1 : 0.01;
  for (const bins& sums : bins_) {
    for (std::size_t bin = 0; bin < sums.size(); ++bin) {
      const float letters = sums[bin][bins::letters];
      if (letters == 0) continue;
      share = std::max<double>(share, sums[bin][bins::mass(0)] / letters);
      // The composition of a bin that is mostly gap is noisy, and may be cut off.
      if (2 * letters < std::min(bin_, sums.edges.back() - sums.edges[0])) continue;
      const cpg_counts counts = composition_around(sums, bin);
      compositions.push_back({100 * counts.gc_share(), counts.cpg_ratio()});
    }
  }
  if (compositions.empty()) return;
  const box range = bounds(compositions);
  set_range(gc_.y, std::max(range.low.x - 1, 0.0), range.high.x);
  set_range(cpg_.y, 0, std::min(range.high.y, 2.0));
  set_range(posterior_.y, 0, std::min(share, 1.0));
}

void track_drawing::draw_frame() {
  constexpr double lane_height = 14;
  constexpr double track_height = 72;
  // So that a pixel is a hundredth.
  constexpr double posterior_height = 100;
  double top = 6;
  const auto next_box = [&](double height, double space) {
    const box taken{{left, top}, {left + view_width, top + height}};
    top += height + space;
    return taken;
  };
  for (const lane& each : tracks_.lanes) {
    frame_.text({left - 14, top + lane_height / 2}, shortened(each.name, left - 8), anchor::end);
    frame_.dot({left - 7, top + lane_height / 2}, 4, fill(palette[lanes_.size()]));
    lanes_.push_back({next_box(lane_height, 3), {"", 0, 1}, posterior_.y});
  }
  top += 12;
  for (plot_area* const track : {&posterior_, &cpg_, &gc_}) {
    if (track == &posterior_ ? tracks_.posterior_lanes() == 0 : !tracks_.is_dna) continue;
    if (track == &cpg_ && !tracks_.shows_cpg()) continue;
    track->frame = next_box(track == &posterior_ ? posterior_height : track_height, 18);
    track->y = linear_axis(track->y.title, track->y.low, track->y.high, 0, 4);
    for (const tick& each : track->y.ticks)
      frame_.line(track->at(polygon{{0, each.value}, {1, each.value}}), stroke(faint, 0.5));
    track->draw_y_axis(frame_);
  }
  frame_.height = top + 28;
}

std::string track_drawing::marks(std::size_t record, std::size_t first, std::size_t end) const {
  const bins& sums = bins_[record];
  const plot_area all{{lanes_[0].frame.low, bottom().frame.high}, {"", 0, 1}, {"", 0, 1}};
  const auto is_gap = [&](std::size_t bin) { return sums[bin][bins::letters] == 0; };
  const auto track = [&](const plot_area& area, std::string_view style, const auto& value_of) {
    return area_marks(sums, first, end, area, style,
                      [&](std::size_t bin) { return is_gap(bin) ? 0 : value_of(bin); });
  };
  std::string markup =
      area_marks(sums, first, end, all, fill(gap_colour) + R"( class="gap")", is_gap);
  for (std::size_t k = lanes_.size(); k-- > 0;) {
    markup += lane_marks(record, k, first, end);
    if (k >= tracks_.posterior_lanes()) continue;
    const std::string style =
        fill(palette[k]) + marked_as("posterior", tracks_.lanes[k], posterior_);
    // The posteriors are stacked: each lies over the sum of itself and the later ones.
    markup += track(posterior_, style, [&](std::size_t bin) {
      double mass = 0;
      for (std::size_t below = 0; below <= k; ++below) mass += sums[bin][bins::mass(below)];
      return mass / sums[bin][bins::letters];
    });
  }
  if (!tracks_.is_dna) return markup;
  if (tracks_.shows_cpg()) {
    markup += track(cpg_, fill(cpg_colour),
                    [&](std::size_t bin) { return composition_around(sums, bin).cpg_ratio(); });
  }
  return markup + track(gc_, fill(gc_colour), [&](std::size_t bin) {
           return 100 * composition_around(sums, bin).gc_share();
         });
}

bool track_drawing::shows_segments(const lane& own) const {
  // In a wide view, dense segments would run together into a solid bar.
  const auto [count, letters] = own.totals;
  const bool sparse =
      20 * letters < tracks_.letters_seen && count * bin_ < 8 * tracks_.letters_seen;
  return own.draws_all && (is_closest_ || sparse || 2 * count * bin_ <= tracks_.letters_seen);
}

std::string track_drawing::lane_marks(std::size_t record, std::size_t lane, std::size_t first,
                                      std::size_t end) const {
  const bins& sums = bins_[record];
  const std::vector<extent>& extents = tracks_.lanes[lane].drawn;
  const std::string style =
      fill(palette[lane]) + marked_as("lane", tracks_.lanes[lane], lanes_[lane]);
  if (!shows_segments(tracks_.lanes[lane])) {
    return area_marks(sums, first, end, lanes_[lane], style, [&](std::size_t bin) {
      return sums[bin][bins::covered(lane)] / std::max(sums[bin][bins::letters], 1.0F);
    });
  }
  const std::size_t number = tracks_.records[record].number;
  const auto next =
      std::ranges::upper_bound(extents, std::pair(number, sums.edges[first]), {},
                               [](const extent& each) { return std::pair(each.record, each.end); });
  const box& frame = lanes_[lane].frame;
  std::string steps;
  std::uint64_t drawn = sums.edges[first];
  for (const extent& place : std::span(next, extents.end())) {
    if (place.record != number || place.start >= sums.edges[end]) break;
    // Ends are rounded outwards, so that no mark is too thin to see.
    const std::uint64_t start = std::max(place.start - place.start % thinnest_mark_, drawn);
    const std::uint64_t stop = std::min(
        (place.end + thinnest_mark_ - 1) / thinnest_mark_ * thinnest_mark_, sums.edges[end]);
    if (stop <= start) continue;
    steps += fmt::format("h{1}v-{0}h{2}v{0}", frame.size().y, start - drawn, stop - start);
    drawn = stop;
  }
  if (steps.empty()) return "";
  return fmt::format("<path{} d=\"M0 {}{}z\"/>\n", style, frame.high.y, steps);
}

std::string title_of(const record& place) {
  if (place.start == 0 && place.remaining == 0) return place.name;
  return fmt::format("{}:{}-{}", place.name, grouped(place.start + 1),
                     grouped(place.start + place.length));
}

figure track_overview(const genome_tracks& tracks) {
  std::uint64_t total = 0;
  for (const record_track& each : tracks.records) total += each.place.length;
  const track_drawing drawing(tracks, std::bit_ceil(total / 1000));
  const double scale = track_drawing::view_width / total;
  figure whole = drawing.frame();
  plot_area bottom = drawing.bottom();
  const bool single = tracks.records.size() == 1;
  bottom.x = single ? position_axis(tracks.records[0].place)
                    : axis{fmt::format("{} records, {} bases", grouped(tracks.records.size()),
                                       grouped(total)),
                           0, track_drawing::view_width};
  double x = 0;
  double labelled_to = -HUGE_VAL;
  for (std::size_t k = 0; k < tracks.records.size(); ++k) {
    const record& place = tracks.records[k].place;
    const double width = scale * place.length;
    const box own{{track_drawing::left + x, 4},
                  {track_drawing::left + x + width, bottom.frame.high.y}};
    whole.markup += fmt::format("<g transform=\"matrix({:.6g} 0 0 1 {:.2f} 0)\">\n{}</g>\n", scale,
                                own.low.x, drawing.marks(k, 0, drawing.of(k).size()));
    x += width;
    if (single) break;
    if (k > 0 && width > 3) whole.line({own.low, {own.low.x, own.high.y}}, stroke("#fff", 1.5));
    whole.shape(own.corners(), fmt::format(R"( fill="#fff" fill-opacity="0" data-key="{}")", k),
                title_of(place));
    const std::string label = shortened(title_of(place), std::max(width, 80.0));
    if (width < 3 || x - (width + text_width(label)) / 2 < labelled_to) continue;
    bottom.x.ticks.push_back({x - width / 2, label});
    labelled_to = x - (width - text_width(label)) / 2 + 3;
  }
  bottom.draw_x_axis(whole);
  if (total > tracks.letters_seen || tracks.records_seen > genome_tracks::most_records) {
    const legend_entry gap{"gap", legend_entry::patch, fill(gap_colour)};
    draw_legend(whole, {track_drawing::left, whole.height - 21}, track_drawing::view_width,
                {&gap, 1});
  }
  return whole;
}

figure length_figure(const genome_tracks& tracks) {
  constexpr double step = 1.0 / lane::steps_per_decade;
  std::vector<polygon> outlines;
  std::vector<legend_entry> legend;
  polygon all;
  // Shores and shelves have set widths, whose peaks would dwarf the islands.
  const bool of_islands = !tracks.options.covers_all && !tracks.options.of_genes;
  for (const lane& each : std::span(tracks.lanes).first(of_islands ? 1 : tracks.lanes.size())) {
    polygon& outline = outlines.emplace_back();
    for (std::size_t k = 0; k < each.lengths.size(); ++k) {
      const double count = each.lengths[k];
      if (outline.empty() && count == 0) continue;
      if (outline.empty()) outline.push_back({k * step, 0});
      outline.insert(outline.end(), {{k * step, count}, {(k + 1) * step, count}});
    }
    if (!outline.empty()) outline.push_back({outline.back().x, 0});
    all.insert(all.end(), outline.begin(), outline.end());
    const std::string_view colour = palette[legend.size()];
    legend.push_back(
        {each.name, legend_entry::patch, outlined(colour, colour, 1.5) + R"( fill-opacity="0.2")"});
  }
  const box range = all.empty() ? box{{2, 0}, {4, 1}} : bounds(all);
  chart lengths("Lengths",
                log_axis(tracks.is_dna ? "Length (bases)" : "Length", std::floor(range.low.x),
                         std::ceil(range.high.x)),
                linear_axis("Segments", 0, 1.05 * range.high.y, 1), legend);
  for (std::size_t k = 0; k < outlines.size(); ++k)
    lengths.line(lengths.at(outlines[k]), legend[k].style);
  return lengths.finish();
}

}  // namespace dnadice::output::report
