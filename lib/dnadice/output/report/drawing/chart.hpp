#pragma once

#include "dnadice/output/report/drawing/svg.hpp"

namespace dnadice::output::report {

struct tick {
  double value;
  std::string label;
};

struct axis {
  std::string title;
  double low;
  double high;
  std::vector<tick> ticks = {};

  double share(double value) const { return (value - low) / (high - low); }
};

/// The least of 1, 2, 5, 10, 20, … and of 0.5, 0.2, … that is not below `least`.
double round_step(double least);
/// With up to about `most_ticks` round ticks, which are at least `least_step` apart.
axis linear_axis(std::string title, double low, double high, double least_step = 0,
                 int most_ticks = 7);
/// For values that are decimal logarithms.
axis log_axis(std::string title, double low, double high);

struct legend_entry {
  enum symbol { patch, line, dot };

  std::string label;
  symbol kind;
  std::string style;
};

/// Sets the entries side by side, in as many rows as they need. Returns the height taken.
double draw_legend(figure& drawn, xy corner, double width, std::span<const legend_entry> entries);

/// The rectangle of a figure in which two axes apply.
struct plot_area {
  box frame;
  axis x;
  axis y;

  xy at(xy value) const;
  polygon at(polygon values) const;
  void draw_x_tick(figure& drawn, const tick& mark) const;
  void draw_x_axis(figure& drawn) const;
  void draw_y_axis(figure& drawn) const;
};

/// A figure with one pair of axes. Its legend stands above them, and its colour bar to the right.
struct chart : figure, plot_area {
  chart(std::string title, axis across, axis up, std::span<const legend_entry> legend = {},
        double right_margin = 20);

  /// The `right_margin` that a colour bar needs.
  static constexpr double bar_margin = 84;

  void colour_bar(const axis& scale);
  /// Draws the axes over the marks.
  figure finish();
};

/// Numbers from 0 up in named rows and columns.
struct named_matrix {
  std::string row_title;
  std::string column_title;
  std::vector<std::string> rows = {};
  std::vector<std::string> columns = {};
  std::vector<double> values = {};  ///< Row by row.
};

figure heat_map(std::string title, const named_matrix& cells, std::string value_title);

/// An axis with a place from k to k + 1 for each name. It names as many as there is room for.
axis category_axis(std::string title, std::span<const std::string> names);

}  // namespace dnadice::output::report
