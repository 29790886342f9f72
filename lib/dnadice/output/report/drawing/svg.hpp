// Figures as plain SVG: no style sheet and no effects, so that any editor or journal takes them.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dnadice/output/report/drawing/polygon.hpp"

namespace dnadice::output::report {

/// Text that stays text in XML and HTML, between tags or in quotes.
std::string escaped(std::string_view text);
/// With commas between the thousands, and a true minus sign.
std::string grouped(double value, int decimals = 0);
/// Cut to about `width` pixels, with an ellipsis.
std::string shortened(std::string_view text, double width);
/// An estimate in pixels, since the reader's font is not known.
double text_width(std::string_view text);

/// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
inline constexpr std::array<std::string_view, 8> palette{
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#444444"};
inline constexpr std::string_view ink = "#222222";
inline constexpr std::string_view faint = "#dddddd";

/// Colours for 0 to 1 that darken steadily, from pale yellow through green to blue.
std::string ramp(double share);

/// Attributes.
std::string fill(std::string_view colour);
std::string stroke(std::string_view colour, double width = 1);
std::string outlined(std::string_view colour, std::string_view edge, double width = 1);

enum class anchor { start, middle, end };

/// Positions are in pixels from the top left. `style` is markup; all other text is escaped.
struct figure {
  double width;
  double height;
  std::string title;
  std::string markup = {};

  /// `at` is half-way up the letters.
  void text(xy at, std::string_view words, anchor side = anchor::start,
            std::string_view style = "");
  /// Reads upwards.
  void upright_text(xy at, std::string_view words, anchor side = anchor::middle);
  void line(const polygon& points, std::string_view style);
  void shape(const polygon& corners, std::string_view style, std::string_view tip = "");
  void dot(xy centre, double radius, std::string_view style, std::string_view tip = "");
  void place(const figure& part, xy corner);

  /// As an element of a page, and as a file.
  std::string element() const;
  std::string file() const;
};

/// Panels in rows of two, lettered and titled.
figure arranged(std::span<const figure> panels, std::string title);

}  // namespace dnadice::output::report
