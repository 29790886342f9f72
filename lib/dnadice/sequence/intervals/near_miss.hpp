#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace dnadice {

/// What the spellings of one record's name share: `20` for `Chr20` and `chromosome_20`, `m` for
/// `chrM` and `MT`, and an accession without its version.
std::string bare_name(std::string_view name);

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
