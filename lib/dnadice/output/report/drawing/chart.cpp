#include "dnadice/output/report/drawing/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace dnadice::output::report {
namespace {

constexpr double chart_width = 440;
constexpr double chart_height = 340;
constexpr double tick_length = 4;

double widest_label(const axis& scale) {
  double widest = 0;
  for (const tick& each : scale.ticks) widest = std::max(widest, text_width(each.label));
  return widest;
}

bool labels_stand_upright(const axis& scale, double width) {
  const auto collide = [&](const tick& a, const tick& b) {
    return text_width(a.label + b.label) / 2 + 2 >
           width * (scale.share(b.value) - scale.share(a.value));
  };
  return std::ranges::adjacent_find(scale.ticks, collide) != scale.ticks.end();
}

/// From the axis to the middle of its title.
double title_distance(const axis& across, double width) {
  return labels_stand_upright(across, width) ? widest_label(across) + 22 : 33;
}

std::string power_of_ten(int exponent) {
  constexpr std::array digits{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text = "10";
  for (const char digit : std::to_string(exponent))
    text += digit == '-' ? "⁻" : digits[digit - '0'];
  return text;
}

}  // namespace

double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const int factor : {1, 2, 5}) {
    if (factor * power >= least * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

axis linear_axis(std::string title, double low, double high, double least_step, int most_ticks) {
  constexpr double slack = 1e-9;
  axis made{std::move(title), low, high > low ? high : low + std::max(1.0, std::abs(low) / 1e6)};
  const double step = round_step(std::max((made.high - low) / most_ticks, least_step));
  const int decimals = std::max(0.0, -std::floor(std::log10(step) + slack));
  const double first = std::ceil(low / step - slack);
  for (int k = 0; k <= most_ticks && first + k <= made.high / step + slack; ++k) {
    const double value = (first + k) * step;
    const bool plain = decimals < 6 && step < 1e7;
    made.ticks.push_back({value, plain ? grouped(value, decimals) : fmt::format("{:g}", value)});
  }
  return made;
}

axis log_axis(std::string title, double low, double high) {
  axis made = linear_axis(std::move(title), low, high, 1, 8);
  for (tick& each : made.ticks) {
    const int exponent = std::lround(each.value);
    each.label = low > -4 && high < 5 ? grouped(std::pow(10, exponent), std::max(0, -exponent))
                                      : power_of_ten(exponent);
  }
  return made;
}

axis category_axis(std::string title, std::span<const std::string> names) {
  constexpr std::size_t most_names = 24;
  axis made{std::move(title), 0, static_cast<double>(names.size())};
  for (std::size_t k = 0; k < names.size(); k += (names.size() + most_names - 1) / most_names)
    made.ticks.push_back({k + 0.5, shortened(names[k], 90)});
  return made;
}

double draw_legend(figure& drawn, xy corner, double width, std::span<const legend_entry> entries) {
  constexpr double row = 16;
  xy next{0, row / 2};
  for (const legend_entry& entry : entries) {
    const std::string label = shortened(entry.label, 200);
    const double needed = 19 + 0.94 * text_width(label);
    if (next.x > 0 && next.x + needed > width) next = {0, next.y + row};
    const xy at = corner + next;
    if (entry.kind == legend_entry::patch)
      drawn.shape(box{at + xy{2, -5}, at + xy{14, 5}}.corners(), entry.style);
    if (entry.kind == legend_entry::line) drawn.line({at, at + xy{15, 0}}, entry.style);
    if (entry.kind == legend_entry::dot) drawn.dot(at + xy{9, 0}, 4, entry.style);
    drawn.text(at + xy{19, 0}, label);
    next.x += needed + 14;
  }
  return entries.empty() ? 0 : next.y + row / 2;
}

xy plot_area::at(xy value) const {
  return {std::lerp(frame.low.x, frame.high.x, x.share(value.x)),
          std::lerp(frame.high.y, frame.low.y, y.share(value.y))};
}

polygon plot_area::at(polygon values) const {
  for (xy& value : values) value = at(value);
  return values;
}

void plot_area::draw_x_tick(figure& drawn, const tick& mark) const {
  const xy place = at({mark.value, y.low});
  drawn.line({place, place + xy{0, tick_length}}, stroke(ink));
  if (labels_stand_upright(x, frame.size().x)) {
    drawn.upright_text(place + xy{0, 7}, mark.label, anchor::end);
  } else {
    drawn.text(place + xy{0, 14}, mark.label, anchor::middle);
  }
}

void plot_area::draw_x_axis(figure& drawn) const {
  drawn.line({{frame.low.x, frame.high.y}, frame.high}, stroke(ink));
  for (const tick& each : x.ticks) draw_x_tick(drawn, each);
  drawn.text({mean(frame.corners()).x, frame.high.y + title_distance(x, frame.size().x)}, x.title,
             anchor::middle);
}

void plot_area::draw_y_axis(figure& drawn) const {
  drawn.line({frame.low, {frame.low.x, frame.high.y}}, stroke(ink));
  for (const tick& each : y.ticks) {
    const xy place = at({x.low, each.value});
    drawn.line({place, place - xy{tick_length, 0}}, stroke(ink));
    drawn.text(place - xy{7, 0}, each.label, anchor::end);
  }
  drawn.upright_text({frame.low.x - std::max(widest_label(y), 27.0) - 20, mean(frame.corners()).y},
                     y.title);
}

chart::chart(std::string title, axis across, axis up, std::span<const legend_entry> legend,
             double right_margin)
    : figure{chart_width, chart_height, std::move(title)},
      plot_area{{}, std::move(across), std::move(up)} {
  frame.low.x = std::max(widest_label(y), 27.0) + 34;
  frame.low.y = 12 + draw_legend(*this, {frame.low.x, 3}, width - frame.low.x, legend);
  frame.high.x = width - right_margin;
  frame.high.y = height - 15 - title_distance(x, frame.size().x);
}

void chart::colour_bar(const axis& scale) {
  constexpr int steps = 32;
  const double left = frame.high.x + 10;
  const auto level = [&](double share) { return std::lerp(frame.high.y, frame.low.y, share); };
  // Each step lies over the ones before, so that no seams show.
  for (int k = steps; k > 0; --k) {
    shape(box{{left, level(1.0 * k / steps)}, {left + 10, frame.high.y}}.corners(),
          fill(ramp((k - 0.5) / steps)));
  }
  shape(box{{left, frame.low.y}, {left + 10, frame.high.y}}.corners(), stroke(ink, 0.5));
  for (const tick& each : scale.ticks)
    text({left + 14, level(scale.share(each.value))}, each.label);
  upright_text({std::min(left + 25 + widest_label(scale), width - 7), level(0.5)}, scale.title);
}

figure chart::finish() {
  draw_x_axis(*this);
  draw_y_axis(*this);
  return *this;
}

figure heat_map(std::string title, const named_matrix& cells, std::string value_title) {
  axis rows = category_axis(cells.row_title, cells.rows);
  std::swap(rows.low, rows.high);
  const axis scale = linear_axis(std::move(value_title), 0, std::ranges::max(cells.values));
  chart map(std::move(title), category_axis(cells.column_title, cells.columns), rows, {},
            chart::bar_margin);
  const std::size_t width = cells.columns.size();
  for (std::size_t k = 0; k < cells.values.size(); ++k) {
    const std::size_t row = k / width;
    const xy corner{static_cast<double>(k % width), static_cast<double>(row)};
    const box cell{map.at(corner), map.at(corner + xy{1, 1})};
    const double share = scale.share(cells.values[k]);
    map.shape(
        cell.corners(), fill(ramp(share)) + R"( shape-rendering="crispEdges")",
        fmt::format("{}, {}: {:.4g}", cells.rows[row], cells.columns[k % width], cells.values[k]));
    if (cell.size().x > 40 && cell.size().y > 14) {
      map.text(mean(cell.corners()), grouped(cells.values[k], 3), anchor::middle,
               share > 0.62 ? fill("#fff") : "");
    }
  }
  map.colour_bar(scale);
  return map.finish();
}

}  // namespace dnadice::output::report
