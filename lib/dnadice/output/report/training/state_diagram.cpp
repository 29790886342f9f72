#include "dnadice/output/report/training/state_diagram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace dnadice::output::report {
namespace {

constexpr std::string_view arrow_colour = "#666666";
constexpr double rarest_move = 1e-7;

double length_of(xy v) { return std::hypot(v.x, v.y); }
xy unit(xy v) { return 1 / length_of(v) * v; }
xy turned(xy v) { return {v.y, -v.x}; }

double arrow_width(double probability) {
  return 0.4 + 0.035 * std::pow(std::log10(std::max(probability / rarest_move, 1.0)), 2.3);
}

/// Two digits of the probability, or of what it lacks of 1.
std::string probability_text(double p) {
  const double distance = std::min(p, 1 - p);
  if (distance < 1e-5) return p < 0.5 ? fmt::format("{:.1e}", p) : p == 1 ? "1" : "≈ 1";
  return grouped(p, 1 - static_cast<int>(std::floor(std::log10(distance))));
}

/// A rare move still matters if it is a main way out of its state.
bool is_drawn(const named_matrix& moves, std::size_t from, std::size_t to) {
  const auto row = std::span(moves.values).subspan(from * moves.rows.size(), moves.rows.size());
  double leaving = 0;
  for (std::size_t k = 0; k < row.size(); ++k) leaving += k == from ? 0 : row[k];
  return row[to] > std::min(rarest_move, leaving / 100);
}

/// Follows a cubic Bézier curve outside the discs at its ends. Returns the curve's middle.
xy draw_arrow(figure& drawn, const std::array<xy, 4>& controls, double radius, double probability) {
  const auto at = [&](double t) {
    const double s = 1 - t;
    return s * s * s * controls[0] + 3 * s * s * t * controls[1] + 3 * s * t * t * controls[2] +
           t * t * t * controls[3];
  };
  const auto reaching = [&](double distance) {
    double t = 1;
    while (t > 0.5 && length_of(at(t) - controls[3]) < distance) t -= 0.002;
    return t;
  };
  constexpr int pieces = 16;
  const double width = arrow_width(probability);
  const double head = 6 + width;
  const double neck = reaching(radius + head);
  polygon shaft;
  for (int k = 0; k <= pieces; ++k) shaft.push_back(at(neck * k / pieces));
  drawn.line(shaft, stroke(arrow_colour, width));
  const xy tip = at(reaching(radius + 1));
  const xy barb = 0.45 * head * turned(unit(tip - at(neck)));
  drawn.shape({tip, at(neck) + barb, at(neck) - barb}, fill(arrow_colour));
  return at(0.5);
}

figure exit_map(named_matrix moves) {
  const std::size_t size = moves.rows.size();
  for (std::size_t i = 0; i < size; ++i) {
    const auto row = std::span(moves.values).subspan(i * size, size);
    row[i] = 0;
    const double leaving = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& share : row) share = leaving > 0 ? share / leaving : 0;
  }
  return heat_map("Moves between states", moves, "Share of the state's exits");
}

}  // namespace

figure state_diagram(const named_matrix& moves, std::span<const std::string> labels) {
  const std::size_t size = moves.rows.size();
  if (size > palette.size()) return exit_map(moves);
  figure drawn{440, 356, "States and the probabilities of moves"};
  const bool numbered = size <= 4;
  const double radius = size <= 2 ? 38 : numbered ? 26 : 20;
  const auto outwards = [&](std::size_t i) {
    return direction(std::numbers::pi * (1 + (2.0 * i + (size > 3)) / size + (size == 3) / 2.0));
  };
  const auto place = [&](std::size_t i) {
    const double reach = size > 1 ? 1 : 0;
    return xy{220 + reach * (size == 2 ? 105 : 135) * outwards(i).x,
              (size == 3 ? 215 : 185) + reach * 102 * outwards(i).y};
  };
  std::vector<std::pair<xy, std::string>> numbers;
  for (std::size_t k = 0; k < moves.values.size(); ++k) {
    const double p = moves.values[k];
    if (!is_drawn(moves, k / size, k % size)) continue;
    const xy from = place(k / size);
    const xy to = place(k % size);
    if (k / size == k % size) {
      const xy out = size <= 2 ? xy{0, -1} : outwards(k / size);
      const xy left = radius * (2.7 * out + 1.7 * turned(out));
      const xy right = radius * (2.7 * out - 1.7 * turned(out));
      const xy top = draw_arrow(drawn, {from, from + left, from + right, from}, radius, p);
      const std::string text = probability_text(p);
      numbers.emplace_back(top + xy{(10 + text_width(text) / 2) * out.x, 16 * out.y}, text);
      continue;
    }
    const xy bend = (numbered ? 17 : 8) * turned(unit(to - from));
    const xy third = 1.0 / 3 * (to - from);
    const xy middle =
        draw_arrow(drawn, {from, from + third + bend, to - third + bend, to}, radius, p);
    // The diagonals of four states cross in the middle, so their numbers stand nearer the start.
    const bool crosses = size == 4 && (k / size + k % size) % 2 == 0;
    const xy aside{1.3 * bend.x, 0.55 * bend.y};
    if (numbered)
      numbers.emplace_back(crosses ? middle - 0.6 * third : middle + aside, probability_text(p));
  }
  for (const auto& [at, text] : numbers) {
    const xy half{0.45 * text_width(text), 6};
    if (size == 4) drawn.shape(box{at - half, at + half}.corners(), fill("#fff"));
    drawn.text(at, text, anchor::middle);
  }

  std::vector<legend_entry> legend;
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t kind =
        std::ranges::find(legend, labels[i], &legend_entry::label) - legend.begin();
    const std::string style = outlined(palette[kind], palette[kind], 2) + R"( fill-opacity="0.25")";
    if (kind == legend.size()) legend.push_back({labels[i], legend_entry::dot, style});
    drawn.dot(place(i), radius, fill("#fff"));
    drawn.dot(place(i), radius, style, moves.rows[i]);
    drawn.text(place(i), shortened(moves.rows[i], std::max(2.2 * radius, 100.0)), anchor::middle);
  }
  if (std::ranges::equal(labels, moves.rows)) legend.clear();
  for (const int decimals : {5, 3, 1}) {
    const double p = std::pow(0.1, decimals);
    if (!numbered)
      legend.push_back(
          {grouped(p, decimals), legend_entry::line, stroke(arrow_colour, arrow_width(p))});
  }
  draw_legend(drawn, {24, 3}, 400, legend);
  return drawn;
}

}  // namespace dnadice::output::report
