// The tables and text of `parametric`.
#pragma once

#include <string>

#include "dnadice/align/parametric/survey.hpp"

namespace dnadice::output {

/// A null `pair` stands for all pairs together.
class polytope_tables {
 public:
  explicit polytope_tables(align::count_set counts) : counts_(counts) {}

  std::string vertex_header(bool with_alignments) const;
  std::string vertex_rows(const align::sequence_pair* pair, const align::pair_survey& found) const;
  /// Every vertex's alignment, with the stable columns marked.
  std::string vertex_text(const align::sequence_pair& pair, const align::pair_survey& found) const;

  static std::string stable_header();
  static std::string stable_rows(const align::sequence_pair& pair,
                                 const align::stable_columns& stable);

  std::string verdict_header() const;
  std::string verdict_row(const align::sequence_pair* pair, const align::verdict& judged) const;

  std::string sensitivity_header() const;
  std::string sensitivity_rows(const align::sequence_pair& pair,
                               const align::sensitivity& found) const;

 private:
  std::string vertex_names() const;
  std::string vertex_fields(const align::sequence_pair* pair, const align::vertex& shown) const;

  align::count_set counts_;
};

}  // namespace dnadice::output
