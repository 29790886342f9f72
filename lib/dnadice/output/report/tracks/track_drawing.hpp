#pragma once

#include "dnadice/output/report/drawing/chart.hpp"
#include "dnadice/output/report/tracks/tracks.hpp"

namespace dnadice::output::report {

/// The tracks at one scale. Marks are filled paths whose x is in bases, so that they can be
/// stretched to any view.
class track_drawing {
 public:
  static constexpr double width = 900;
  static constexpr double left = 104;
  static constexpr double view_width = 760;

  /// With bins of one width, and axes that fit their values.
  track_drawing(const genome_tracks& tracks, std::uint64_t bin);
  /// For close views: with bins of two widths, and axes that hold any value.
  track_drawing(const genome_tracks& tracks, std::uint64_t fine, std::uint64_t coarse);

  const bins& of(std::size_t record) const { return bins_[record]; }

  /// Everything but the marks, the legend and the x axis.
  const figure& frame() const { return frame_; }
  /// Where the x axis goes.
  plot_area bottom() const { return tracks_.is_dna ? gc_ : posterior_; }
  /// Whether a lane has the segments themselves, rather than their share of each bin.
  bool shows_segments(const lane& own) const;
  /// The bins [first, end) of a record, with x from the start of the first. The page reads the
  /// lanes, posteriors and gaps off these paths.
  std::string marks(std::size_t record, std::size_t first, std::size_t end) const;

 private:
  void fit_axes();
  void draw_frame();
  std::string lane_marks(std::size_t record, std::size_t lane, std::size_t first,
                         std::size_t end) const;

  const genome_tracks& tracks_;
  std::vector<bins> bins_;
  std::uint64_t bin_;
  bool is_closest_ = false;
  std::uint64_t thinnest_mark_ = 1;
  figure frame_{width, 0, "Segments over posterior, CpG and GC tracks"};
  std::vector<plot_area> lanes_;
  plot_area posterior_{{}, {"", 0, 1}, {"Posterior", 0, 1}};
  plot_area cpg_{{}, {"", 0, 1}, {"CpG obs./exp.", 0, 1.6}};
  plot_area gc_{{}, {"", 0, 1}, {"GC (%)", 0, 100}};
};

/// Its name, with its positions if it is a region.
std::string title_of(const record& place);

/// All records end to end. A click on one picks its index.
figure track_overview(const genome_tracks& tracks);
figure length_figure(const genome_tracks& tracks);

}  // namespace dnadice::output::report
