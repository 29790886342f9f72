#pragma once

#include <span>
#include <string>
#include <vector>

#include "dnadice/hmm/decoding/other_paths.hpp"
#include "dnadice/output/output_file.hpp"

namespace dnadice::output {

/// BED lines whose columns from the fourth on are `columns[label]`.
void write_segments(output_file& out, const genome& source, std::span<const hmm::segment> segments,
                    std::span<const std::string> columns);

/// What is said of each segment besides its place.
struct segment_format {
  std::vector<std::string> labels;
  bool stranded = false;  ///< BED then has its six standard columns before any others.
  bool confidence = false;
  bool log_odds = false;
  bool gff3 = false;
  std::vector<std::size_t> only = {};  ///< The labels to write, if not all.
};

class segment_writer {
 public:
  /// Writes the header, if the format has one.
  segment_writer(output_file& out, segment_format format);

  /// In BED, a segment across the origin of a ring takes two lines. So that they are sorted, a
  /// ring's segments must come in one call.
  void write(const genome& source, std::span<const hmm::segment> segments);
  void write(const genome& source, const hmm::decoder& decode);
  /// Adds each path's rank and log probability, unless its rank is 0. Lines are sorted by position
  /// and then by rank, so that the file can be indexed.
  void write_sorted(const genome& source, std::span<const hmm::ranked_path> paths);

 private:
  void write_line(const record& own, const hmm::segment& each, const hmm::ranked_path* path);
  void write_feature(const record& own, const hmm::segment& each, const hmm::ranked_path* path);

  output_file& out_;
  segment_format format_;
  std::vector<bool> wanted_;
  std::string columns_;
  std::string ring_;  ///< The last record that GFF3 has called circular.
};

/// The header of a table of posteriors, which tools for BED take as a comment.
void write_posterior_header(output_file& out, std::span<const std::string> labels);
/// A line for each bin, which comes once for each of so many labels. For one, it is a bedGraph.
void write_posteriors(output_file& out, const genome& source, std::span<const hmm::segment> bins,
                      std::size_t labels = 1);

}  // namespace dnadice::output
