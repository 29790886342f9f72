// Compiles the sparse schedule for each instruction set, and picks among them at run time.

#include "dnadice/kernel/sparse/sparse_kernels.hpp"

#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/kernel/sparse/sparse_kernels.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/kernel/sparse/advance-inl.hpp"
#include "dnadice/kernel/sparse/share_back-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

const sparse_kernels* select_walks(arithmetic math) {
  static constexpr sparse_kernels by_kind[] = {
      {forward_walk<probability>::advance, backward_walk<probability>::share_back},
      {forward_walk<log_probability>::advance, backward_walk<log_probability>::share_back},
      {forward_walk<tropical>::advance, nullptr}};
  return &by_kind[math.kind];
}

HWY_FLATTEN void exp_in_place(std::span<double> vector) {
  for (std::size_t at = 0; at < vector.size(); at += most_lanes)
    exp(lane_pack::load(&vector[at])).store(&vector[at]);
}

HWY_FLATTEN void log_in_place(std::span<double> vector) {
  for (std::size_t at = 0; at < vector.size(); at += most_lanes)
    log(lane_pack::load(&vector[at])).store(&vector[at]);
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice {

HWY_EXPORT(select_walks);
HWY_EXPORT(exp_in_place);
HWY_EXPORT(log_in_place);

const sparse_kernels& sparse_kernels_for(arithmetic math) {
  return *HWY_DYNAMIC_DISPATCH(select_walks)(math);
}

void take_exponentials(std::span<double> vector) { HWY_DYNAMIC_DISPATCH(exp_in_place)(vector); }
void take_logarithms(std::span<double> vector) { HWY_DYNAMIC_DISPATCH(log_in_place)(vector); }

state_sets::state_sets(const edge_walk& walk, std::span<const std::uint32_t> set_of,
                       std::size_t count) {
  std::vector<std::vector<std::uint32_t>> sets(count);
  for (std::size_t state = 0; state < set_of.size(); ++state) {
    if (set_of[state] < count) sets[set_of[state]].push_back(walk.place_of[state]);
  }
  for (const std::vector<std::uint32_t>& own : sets) {
    if (own.size() > 1) {
      sizes.push_back(own.size());
      members.insert(members.end(), own.begin(), own.end());
    }
    places.push_back(
        own.size() == 1 ? own[0] : (set_of.size() + (own.empty() ? 0 : sizes.size())) * most_lanes);
  }
}

}  // namespace dnadice
#endif
