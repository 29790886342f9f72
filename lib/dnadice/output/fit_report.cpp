#include "dnadice/output/fit_report.hpp"

#include <algorithm>

#include "dnadice/support/parallel.hpp"

namespace dnadice::output {

void fit_report::add_points(std::span<const counts::critical_point> points) {
  constexpr std::size_t block = 512;
  if (points.empty()) return;
  std::vector<std::string> blocks((points.size() + block - 1) / block);
  parallel_for(blocks.size(), [&](std::size_t index) {
    std::string& text = blocks[index];
    for (std::size_t i = index * block; i < std::min(points.size(), (index + 1) * block); ++i) {
      if (json_) text += streaming_ || i > 0 ? ",\n    " : "\n    ";
      (json_ ? append_point_json : append_point_text)(text, points[i]);
    }
  });
  if (!streaming_) out_.write(json_ ? "{\n  \"points\": [" : point_header);
  streaming_ = true;
  for (const std::string& text : blocks) out_.write(text);
}

void fit_report::finish(const counts::fit& result, std::string_view model_name) {
  std::span<const counts::critical_point> kept;
  if (result.critical) kept = result.critical->points;
  if (json_) {
    add_points(kept);
    out_.write(streaming_ ? "\n  ],\n" : result.critical ? "{\n  \"points\": [],\n" : "{\n");
    out_.write(fit_json_members(result, model_name) + "\n}\n");
  } else if (streaming_) {
    add_points(kept);
    out_.print("\n{}", fit_text(result, model_name));
  } else {
    out_.write(fit_text(result, model_name) + (kept.empty() ? "" : "\n"));
    add_points(kept);
  }
}

std::string_view completeness_name(counts::completeness level) {
  using enum counts::completeness;
  return level == proved ? "proved" : level == numerical ? "numerical" : "no";
}

}  // namespace dnadice::output
