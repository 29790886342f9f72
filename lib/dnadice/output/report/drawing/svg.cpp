#include "dnadice/output/report/drawing/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dnadice/output/utf8.hpp"

namespace dnadice::output::report {
namespace {

constexpr double letter_width = 6.7;
constexpr double capital_extra = 1.9;

double tenths(double value) { return std::round(10 * value) / 10 + 0.0; }

std::string listed(const polygon& points) {
  std::string text;
  for (const xy& point : points)
    text += fmt::format("{}{},{}", text.empty() ? "" : " ", tenths(point.x), tenths(point.y));
  return text;
}

std::string closing(std::string_view tag, std::string_view tip) {
  return tip.empty() ? "/>\n" : fmt::format("><title>{}</title></{}>\n", escaped(tip), tag);
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : valid_utf8(text)) {
    if (std::string_view("<>&\"'").find(letter) != std::string_view::npos) {
      safe += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      safe += static_cast<unsigned char>(letter) < ' ' && letter != '\n' ? ' ' : letter;
    }
    // XML forbids these two characters.
    if (safe.ends_with("\xef\xbf\xbe") || safe.ends_with("\xef\xbf\xbf")) safe.back() = '\xbd';
  }
  return safe;
}

std::string grouped(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", std::abs(value), decimals);
  for (std::size_t at = std::min(text.find('.'), text.size()); at > 3;)
    text.insert(at -= 3, 1, ',');
  return value < 0 && text.find_first_not_of("0.") != std::string::npos ? "−" + text : text;
}

double text_width(std::string_view text) {
  const auto is_capital = [](char letter) { return 'A' <= letter && letter <= 'Z'; };
  return letter_width * columns_taken(text) +
         capital_extra * std::ranges::count_if(text, is_capital);
}

std::string shortened(std::string_view text, double width) {
  if (text_width(text) <= width) return std::string(text);
  std::size_t size = 1;
  while (size < text.size() && text_width(text.substr(0, size + 1)) + letter_width <= width) ++size;
  return std::string(text.substr(0, size)) + "…";
}

std::string ramp(double share) {
  // ColorBrewer's YlGnBu, by Cynthia Brewer.
  constexpr std::array stops{0xffffd9, 0xedf8b1, 0xc7e9b4, 0x7fcdbb,
                             0x41b6c4, 0x1d91c0, 0x225ea8, 0x253494};
  const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t below = std::min<std::size_t>(place, stops.size() - 2);
  const auto channel = [&](int shift) {
    return std::lround(
        std::lerp(stops[below] >> shift & 255, stops[below + 1] >> shift & 255, place - below));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(16), channel(8), channel(0));
}

std::string fill(std::string_view colour) { return fmt::format(R"( fill="{}")", colour); }

std::string stroke(std::string_view colour, double width) {
  return outlined("none", colour, width);
}

std::string outlined(std::string_view colour, std::string_view edge, double width) {
  return fmt::format(R"({} stroke="{}" stroke-width="{:.2g}")", fill(colour), edge, width);
}

void figure::text(xy at, std::string_view words, anchor side, std::string_view style) {
  constexpr std::array anchors{"", R"( text-anchor="middle")", R"( text-anchor="end")"};
  markup += fmt::format("<text x=\"{}\" y=\"{}\"{}{}>{}</text>\n", tenths(at.x), tenths(at.y + 4),
                        anchors[static_cast<int>(side)], style, escaped(words));
}

void figure::upright_text(xy at, std::string_view words, anchor side) {
  text(at, words, side, fmt::format(R"x( transform="rotate(-90 {})")x", listed({at})));
}

void figure::line(const polygon& points, std::string_view style) {
  markup += fmt::format("<polyline points=\"{}\"{}/>\n", listed(points), style);
}

void figure::shape(const polygon& corners, std::string_view style, std::string_view tip) {
  markup +=
      fmt::format(R"(<polygon points="{}"{}{})", listed(corners), style, closing("polygon", tip));
}

void figure::dot(xy centre, double radius, std::string_view style, std::string_view tip) {
  markup += fmt::format(R"(<circle cx="{}" cy="{}" r="{}"{}{})", tenths(centre.x), tenths(centre.y),
                        tenths(radius), style, closing("circle", tip));
}

void figure::place(const figure& part, xy corner) {
  markup += fmt::format("<g transform=\"translate({})\">\n{}</g>\n", listed({corner}), part.markup);
}

std::string figure::element() const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(role="img" aria-label="{2}" font-family="Helvetica, Arial, sans-serif" font-size="12" )"
      R"(stroke-linejoin="round" fill="{3}">)"
      "\n<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n{4}</svg>\n",
      std::ceil(width), std::ceil(height), escaped(title), ink, markup);
}

std::string figure::file() const {
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + element();
}

figure arranged(std::span<const figure> panels, std::string title) {
  constexpr double heading = 24;
  if (panels.size() == 1) return panels[0];
  figure whole{0, 0, std::move(title)};
  xy corner;
  for (std::size_t k = 0; k < panels.size(); ++k) {
    if (k % 2 == 0) corner = {0, whole.height};
    whole.text(corner + xy{8, 15}, std::string(1, 'a' + k), anchor::start,
               R"( font-weight="bold" font-size="15")");
    whole.text(corner + xy{25, 15}, panels[k].title, anchor::start, R"( font-size="13")");
    whole.place(panels[k], corner + xy{0, heading});
    corner.x += panels[k].width;
    whole.width = std::max(whole.width, corner.x);
    whole.height = std::max(whole.height, corner.y + heading + panels[k].height);
  }
  return whole;
}

}  // namespace dnadice::output::report
