// Every segmentation that is best for some switching penalty and label bias.
#pragma once

#include <array>
#include <vector>

#include "dnadice/hmm/model.hpp"
#include "dnadice/hmm/segment.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::hmm {

/// A path scores its log-probability − `penalty` · changes of label + `bias` · labelled letters.
struct decoding_setting {
  double penalty = 0;
  double bias = 0;
};

struct segmentation {
  std::uint64_t switches = 0;
  std::uint64_t labelled = 0;
  double log_probability = 0;
  /// The corners, anticlockwise, of the settings for which it is best; their mean; and the share
  /// of the range that they enclose.
  std::vector<decoding_setting> polygon = {};
  decoding_setting middle = {};
  double share = 0;
  decoding_setting found_at = {};  ///< Where Viterbi gives exactly this one.
};

/// Builds the hull with Viterbi as its oracle. Settings and weights lie on Viterbi's grid of
/// 2^-32, so a region thinner than that may be missed. All records count together.
class parametric_decoding {
 public:
  /// The model must outlive it. Rings are read as lines. Throws `error` for a job that is too
  /// large.
  parametric_decoding(const model& hmm, const genome& source, std::size_t label,
                      decoding_setting lowest, decoding_setting highest);

  /// By switches, then by labelled letters.
  const std::vector<segmentation>& segmentations() const { return found_; }
  /// The runs of the label in one of them.
  std::vector<segment> labelled_runs(const segmentation& chosen) const;
  /// The runs of letters that have the label in all of them.
  std::vector<segment> stable_runs() const;

 private:
  segmentation decode(decoding_setting setting, std::vector<segment>& runs) const;

  const model& hmm_;
  genome source_;
  std::size_t label_;
  std::vector<segmentation> found_;
};

}  // namespace dnadice::hmm
