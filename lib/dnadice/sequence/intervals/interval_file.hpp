#pragma once

#include <string>
#include <vector>

#include "dnadice/sequence/intervals/region.hpp"
#include "dnadice/support/input_file.hpp"

namespace dnadice {

/// The lines of a BED file or of `-`, in their order, without headers, comments and blank lines.
std::vector<region> read_bed(const std::string& path);
std::vector<region> read_bed(const block_source& blocks, const std::string& source);

/// Looks among names for the one that the user probably meant: `chr20` for `20`.
class near_miss {
 public:
  explicit near_miss(std::string wanted);
  void consider(std::string_view name);
  /// "did you mean 'chr20'?", or else some of the names that there are.
  std::string advice() const;

 private:
  std::string wanted_;
  std::string best_;
  std::size_t best_distance_ = SIZE_MAX;
  std::vector<std::string> first_names_;
  std::size_t count_ = 0;
};

}  // namespace dnadice
