#pragma once

#include <chrono>
#include <string>

#include "cli/command.hpp"
#include "dnadice/hmm/train.hpp"

namespace dnadice::cli {

/// --checkpoint and --resume.
options checkpoint_options();

/// The file that lets interrupted training go on.
class checkpoint {
 public:
  explicit checkpoint(const arguments& given);

  /// The runs to begin with: the saved ones under --resume, if there are any.
  std::vector<hmm::training_run> begin(std::vector<hmm::training_run> planned,
                                       const genome& source);
  void save(const std::vector<hmm::training_run>& runs);
  void remove() const;

 private:
  const arguments& given_;
  std::string path_;  ///< Empty if there is nowhere to save.
  std::chrono::steady_clock::time_point first_save_ = std::chrono::steady_clock::now();
  std::uint64_t job_ = 0;
  bool is_ours_ = false;
};

}  // namespace dnadice::cli
