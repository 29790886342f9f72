// Compiles the tracker and the certificates for each instruction set, and shares out the work.

#include <algorithm>
#include <atomic>

#include "dnadice/homotopy/certify.hpp"
#include "dnadice/homotopy/track.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"
#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/homotopy/lanes.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/homotopy/certify-inl.hpp"
#include "dnadice/homotopy/quad-inl.hpp"
#include "dnadice/homotopy/track-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::homotopy::HWY_NAMESPACE {

void follow_paths(const compiled_family& system, const std::function<path*()>& next,
                  precision digits, double daring) {
  if (digits == precision::doubles) {
    tracker<lanes>(system, digits, daring).follow(next);
  } else if (digits == precision::double_doubles) {
    tracker<wide>(system, digits, daring).follow(next);
  } else {
    tracker<quad>(system, digits, daring).follow(next);
  }
}

void certify_guesses(const compiled_family& system, const point& q, std::span<const point> guesses,
                     std::optional<certificate>* into) {
  krawczyk_lanes test(system, q);
  for (std::size_t first = 0; first < guesses.size(); first += lanes::size) {
    test.certify(guesses.subspan(first, std::min(lanes::size, guesses.size() - first)),
                 into + first);
  }
}

void find_accelerations(const compiled_family& system, const point& q, const point& direction,
                        std::span<const point> solutions, scalar* into) {
  newton_lanes<wide> newton(system, system.tracking);
  for (std::size_t i = 0; i < q.size(); ++i) newton.q(1)[i] = complex_lanes<wide>(direction[i]);
  for (std::size_t first = 0; first < solutions.size(); first += lanes::size) {
    load_and_refine(newton, q, solutions.subspan(first));
    newton.linearise();
    newton.correct(true);
    const auto& found = newton.x(2)[system.unknowns - 1];

    for (std::size_t lane = 0; lane < std::min(lanes::size, solutions.size() - first); ++lane) {
      into[2 * (first + lane)] = found.at(lane);
      into[2 * (first + lane) + 1] = found.rest(lane);
    }
  }
}

}  // namespace dnadice::homotopy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice::homotopy {

HWY_EXPORT(follow_paths);
HWY_EXPORT(certify_guesses);
HWY_EXPORT(find_accelerations);

namespace {

/// Calls `work(first, batch)` on threads, for batches that fill the lanes several times.
void for_batches(std::span<const point> points,
                 const std::function<void(std::size_t, std::span<const point>)>& work) {
  constexpr std::size_t batch = 32;
  parallel_for((points.size() + batch - 1) / batch, [&](std::size_t index) {
    const std::size_t first = index * batch;
    work(first, points.subspan(first, std::min(batch, points.size() - first)));
  });
}

}  // namespace

void track(const compiled_family& system, std::span<path> paths, precision digits, double daring) {
  std::vector<path*> open;
  for (path& each : paths) {
    if (!each.arrived) open.push_back(&each);
  }
  std::atomic<std::size_t> taken = 0;
  const std::function<path*()> next = [&] {
    check_stop();
    const std::size_t index = taken++;
    return index < open.size() ? open[index] : nullptr;
  };
  parallel_for(std::min(thread_count(), (open.size() + 7) / 8), [&](std::size_t) {
    HWY_DYNAMIC_DISPATCH(follow_paths)(system, next, digits, daring);
  });
}

std::vector<std::optional<certificate>> certify(const compiled_family& system, const point& q,
                                                std::span<const point> guesses) {
  std::vector<std::optional<certificate>> found(guesses.size());
  for_batches(guesses, [&](std::size_t first, std::span<const point> batch) {
    HWY_DYNAMIC_DISPATCH(certify_guesses)(system, q, batch, &found[first]);
    for (std::size_t i = first; i < first + batch.size(); ++i) {
      if (!found[i]) found[i] = certify_in_arb(system, q, guesses[i]);
    }
  });
  return found;
}

point accelerations(const compiled_family& system, const point& q, const point& direction,
                    std::span<const point> solutions) {
  point found(2 * solutions.size());
  for_batches(solutions, [&](std::size_t first, std::span<const point> batch) {
    HWY_DYNAMIC_DISPATCH(find_accelerations)(system, q, direction, batch, &found[2 * first]);
  });
  return found;
}

}  // namespace dnadice::homotopy
#endif
