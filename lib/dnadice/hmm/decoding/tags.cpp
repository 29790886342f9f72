#include "dnadice/hmm/decoding/tags.hpp"

#include <bit>
#include <cstring>
#include <limits>
#include <map>

namespace dnadice::hmm {
namespace {

/// Where the run that begins at `start` ends, found eight bytes at a time.
template <class Tag>
std::size_t end_of_run(std::span<const Tag> each, std::size_t start) {
  constexpr std::size_t count = sizeof(std::uint64_t) / sizeof(Tag);
  const std::uint64_t same = each[start] * (UINT64_MAX / std::numeric_limits<Tag>::max());
  std::size_t end = start + 1;
  for (std::uint64_t some = 0; end + count <= each.size(); end += count) {
    std::memcpy(&some, &each[end], sizeof some);
    if (some != same) return end + std::countr_zero(some ^ same) / (8 * sizeof(Tag));
  }
  while (end < each.size() && each[end] == each[start]) ++end;
  return end;
}

template <class Tag>
void extend_by_runs(const tags& all, std::vector<segment>& segments, const contig& letters,
                    std::span<const Tag> each) {
  for (std::size_t start = 0, end = 0; start < each.size(); start = end) {
    end = end_of_run(each, start);
    extend(segments,
           all.segment_of(each[start], letters.record, letters.start + start, letters.start + end));
  }
}

}  // namespace

tags::tags(const model& hmm) : of_states(hmm.size(), none) {
  std::map<std::pair<std::size_t, char>, std::uint16_t> numbers;
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    const std::size_t label = hmm.label_of_states()[i];
    if (label == absent) continue;
    const auto [known, is_new] = numbers.try_emplace({label, hmm.states()[i].strand}, size());
    if (is_new) kinds.push_back({.label = label, .strand = hmm.states()[i].strand});
    of_states[i] = known->second;
  }
}

void tags::extend(std::vector<segment>& segments, const contig& letters,
                  const std::uint8_t* each) const {
  extend_by_runs(*this, segments, letters, std::span(each, letters.length));
}

void tags::extend(std::vector<segment>& segments, const contig& letters,
                  const std::uint16_t* each) const {
  extend_by_runs(*this, segments, letters, std::span(each, letters.length));
}

}  // namespace dnadice::hmm
