#pragma once

#include "dnadice/hmm/islands.hpp"
#include "dnadice/model/any_model.hpp"
#include "dnadice/output/report/tracks/tracks.hpp"
#include "options/pictures.hpp"

namespace dnadice::cli {

/// The pictures of `islands` and `decode`, gathered batch by batch if any is wanted.
class track_pictures {
 public:
  /// Of islands. The caller, which is absent for a rule, may still change before the first batch.
  track_pictures(const arguments& given, const std::optional<hmm::island_caller>& caller,
                 bool with_shores);
  /// Of a decoding.
  track_pictures(const arguments& given, const any_model& model, const decode_options& settings);

  bool wanted() const { return files_.wanted(); }
  /// Has the page state the model's own limits for an island.
  void state_limits(const hmm::model& model);
  void add(const genome& batch, std::span<const hmm::island> islands,
           std::span<const std::string> names);
  void add(const genome& batch, std::span<const hmm::segment> segments);
  void commit_with(output::output_file& result);

 private:
  picture_files files_;
  std::string title_;
  output::report::genome_tracks tracks_;
};

}  // namespace dnadice::cli
