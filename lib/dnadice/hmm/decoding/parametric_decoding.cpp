#include "dnadice/hmm/decoding/parametric_decoding.hpp"

#include <cmath>
#include <map>
#include <mutex>

#include "dnadice/geometry/hull.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/kernel/arithmetic.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::hmm {
namespace {

// A path is the point (−log-probability in grid steps, switches, −labelled letters), and a setting
// the costs (1, penalty, bias in grid steps), times any factor.
constexpr double grid_steps = 0x1p32;

decoding_setting setting_of(const geometry::vector& costs) {
  const auto nats = [&](std::size_t axis) {
    return arithmetic::on_grid(geometry::to_double(costs[axis]) / geometry::to_double(costs[0]) /
                               grid_steps);
  };
  return {nats(1), nats(2)};
}

geometry::range range_between(decoding_setting lowest, decoding_setting highest) {
  const auto steps = [](double nats) -> geometry::integer {
    return std::llround(nats * grid_steps);
  };
  const geometry::range box{3,
                            {{{-steps(lowest.penalty), 1, 0}},
                             {{steps(highest.penalty), -1, 0}},
                             {{-steps(lowest.bias), 0, 1}},
                             {{steps(highest.bias), 0, -1}},
                             {{1, 0, 0}}}};
  if (!box.has_interior())
    throw usage_error("the penalty and the bias each need a lowest value below a highest");
  return box;
}

void draw_polygon(segmentation& shown, std::span<const geometry::vector> rays, double whole_area) {
  for (const geometry::vector& ray : rays) {
    const decoding_setting corner = shown.polygon.emplace_back(setting_of(ray));
    shown.middle.penalty += corner.penalty / static_cast<double>(rays.size());
    shown.middle.bias += corner.bias / static_cast<double>(rays.size());
  }
  const auto offset = [&](decoding_setting corner) {
    return decoding_setting{corner.penalty - shown.middle.penalty, corner.bias - shown.middle.bias};
  };
  std::ranges::stable_sort(shown.polygon, {}, [&](decoding_setting corner) {
    return std::atan2(offset(corner).bias, offset(corner).penalty);
  });
  decoding_setting last = offset(shown.polygon.back());
  for (const decoding_setting corner : shown.polygon) {
    const decoding_setting next = offset(corner);
    shown.share += (last.penalty * next.bias - last.bias * next.penalty) / 2 / whole_area;
    last = next;
  }
}

std::vector<segment> overlap_of(std::span<const segment> first, std::span<const segment> second) {
  std::vector<segment> both;
  while (!first.empty() && !second.empty()) {
    const segment& a = first.front();
    const segment& b = second.front();
    if (a.record == b.record && std::max(a.start, b.start) < std::min(a.end, b.end))
      both.push_back({a.record, std::max(a.start, b.start), std::min(a.end, b.end), a.label, 0,
                      a.strand == b.strand ? a.strand : '.'});
    auto& earlier = std::pair(a.record, a.end) < std::pair(b.record, b.end) ? first : second;
    earlier = earlier.subspan(1);
  }
  return both;
}

}  // namespace

parametric_decoding::parametric_decoding(const model& hmm, const genome& source, std::size_t label,
                                         decoding_setting lowest, decoding_setting highest)
    : hmm_(hmm), label_(label) {
  constexpr std::uint64_t most_letters = 1'000'000;
  const std::uint64_t letters = source.bases.size() + source.symbols.size();
  if (letters > most_letters) {
    throw error(remedy{"region", "chooses a part"},
                "the input has {} letters, and parametric decoding takes at most {}", letters,
                most_letters);
  }
  source_ = source;
  for (record& each : source_.records) each.circular = false;
  std::map<geometry::point, segmentation> seen;
  const auto viterbi = [&](std::span<const geometry::question> questions) {
    std::vector<segmentation> paths(questions.size());
    parallel_for(questions.size(), [&](std::size_t k) {
      std::vector<segment> runs;
      paths[k] = decode(setting_of(questions[k].costs), runs);
    });
    std::vector<geometry::point> points;
    for (const segmentation& path : paths) {
      points.push_back({std::llround(-path.log_probability * grid_steps),
                        static_cast<std::int64_t>(path.switches),
                        -static_cast<std::int64_t>(path.labelled)});
      seen.emplace(points.back(), path);
    }
    return points;
  };
  // Rounding makes the answers depend on the questions, so the batch does not follow the threads.
  const geometry::hull_options options{.batch = 16, .most_vertices = 500'000};
  const double area = (highest.penalty - lowest.penalty) * (highest.bias - lowest.bias);
  const geometry::fan cones =
      geometry::normal_fan(range_between(lowest, highest), viterbi, options);
  for (std::size_t k = 0; k < cones.size(); ++k)
    draw_polygon(found_.emplace_back(seen.at(cones.vertex(k))), cones[k].rays, area);
  std::ranges::sort(
      found_, {}, [](const segmentation& each) { return std::pair(each.switches, each.labelled); });
}

segmentation parametric_decoding::decode(decoding_setting setting,
                                         std::vector<segment>& runs) const {
  log_bias bias{-setting.penalty};
  for (const std::size_t label : hmm_.label_of_states())
    bias.states.push_back(label == label_ ? setting.bias : 0);
  const double score = decode_viterbi(hmm_, source_, append_to(runs), bias);
  segmentation path{.switches = runs.size() - source_.contigs.size(), .found_at = setting};
  std::erase_if(runs, [&](const segment& each) { return each.label != label_; });
  for (const segment& each : runs) path.labelled += each.length();
  path.log_probability = score + setting.penalty * static_cast<double>(path.switches) -
                         setting.bias * static_cast<double>(path.labelled);
  return path;
}

std::vector<segment> parametric_decoding::labelled_runs(const segmentation& chosen) const {
  std::vector<segment> runs;
  decode(chosen.found_at, runs);
  return runs;
}

std::vector<segment> parametric_decoding::stable_runs() const {
  std::vector<segment> stable = labelled_runs(found_.front());
  std::mutex mutex;
  parallel_for(found_.size(), [&](std::size_t k) {
    const std::vector<segment> runs = labelled_runs(found_[k]);
    const std::scoped_lock lock(mutex);
    stable = overlap_of(stable, runs);
  });
  return stable;
}

}  // namespace dnadice::hmm
