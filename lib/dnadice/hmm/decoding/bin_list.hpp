#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/hmm/segment.hpp"

namespace dnadice::hmm {

/// Bins at multiples of `width`, each of which comes once for each label in turn.
struct bin_list {
  std::span<const std::size_t> labels;
  std::uint64_t width;
  std::vector<segment> all = {};

  /// Adds the letters that follow. `mass_of(k, part)` is asked of each part of a bin, in order.
  void add(const contig& letters, const auto& mass_of) {
    const std::uint64_t last = letters.start + letters.length;
    for (std::uint64_t start = letters.start, edge = start - start % width; start < last;
         start = edge) {
      edge += std::min(width, last - edge);
      for (std::size_t k = 0; k < labels.size(); ++k) {
        segment& part = all.emplace_back(segment{letters.record, start, edge, labels[k]});
        part.mass = mass_of(k, part);
      }
      if (start == letters.start) join_last();
    }
  }

  void append(const bin_list& more) {
    const auto rest = more.all.begin() + std::ssize(labels);
    all.insert(all.end(), more.all.begin(), rest);
    join_last();
    all.insert(all.end(), rest, more.all.end());
  }

  /// The last bin stays, as more of its letters may come.
  void pass_on_finished(const segment_sink& sink) {
    sink(std::span(all).first(all.size() - labels.size()));
    all.erase(all.begin(), all.end() - std::ssize(labels));
  }

 private:
  /// Joins the last bin to the one before, if they are parts of one.
  void join_last() {
    const std::size_t count = labels.size();
    const std::size_t last = all.size() - count;
    if (last == 0 || all[last].start % width == 0 || !all[last - count].runs_into(all[last]))
      return;
    for (std::size_t k = last; k < all.size(); ++k) {
      all[k - count].end = all[k].end;
      all[k - count].mass += all[k].mass;
    }
    all.resize(last);
  }
};

}  // namespace dnadice::hmm
