#pragma once

#include <cstdint>
#include <string>

#include "dnadice/align/batch.hpp"

namespace dnadice::output {

/// An alignment in its records' coordinates, which count on the forward strand from 0.
class placed_alignment {
 public:
  placed_alignment(const align::sequence_pair& pair, const align::aligned_pair& result)
      : query(pair.query),
        target(pair.target),
        path(result.path),
        reverse(result.reverse),
        complement_(reverse ? align::reverse_complement(query.letters) : std::string()) {}

  const align::sequence& query;
  const align::sequence& target;
  const align::alignment& path;
  bool reverse;

  align::letter_pair letters() const {
    return {reverse ? complement_ : query.letters, target.letters};
  }
  /// Of the point with `before` letters of the aligned strand before it.
  std::uint64_t query_at(std::size_t before) const {
    return query.start + (reverse ? query.letters.size() - before : before);
  }
  std::uint64_t query_start() const {
    return query_at(reverse ? path.query_end() : path.query_start);
  }
  std::uint64_t query_end() const {
    return query_at(reverse ? path.query_start : path.query_end());
  }
  std::uint64_t target_start() const { return target.start + path.target_start; }
  std::uint64_t target_end() const { return target.start + path.target_end(); }
  char strand() const { return reverse ? '-' : '+'; }

 private:
  std::string complement_;
};

/// The tags, each after a tab, that PAF and SAM have for a count and for a pair HMM.
std::string optional_tags(const align::aligned_pair& result);

}  // namespace dnadice::output
