// The tables and text of `parametric`.
#pragma once

#include <string>
#include <vector>

#include "dnadice/align/parametric/questions.hpp"

namespace dnadice::output {

/// A null `pair` stands for all pairs together. Long results come in pieces, to be written in turn.
class polytope_tables {
 public:
  explicit polytope_tables(const align::parametric_options& options)
      : counts_(options.counts), has_strand_(options.strands != align::strand::forward) {}

  std::string vertex_header(bool with_alignments) const;
  std::vector<std::string> vertex_rows(const align::sequence_pair* pair,
                                       const align::alignment_polytope& polytope,
                                       bool with_alignments = false) const;

  /// Every vertex's alignment, with the stable columns marked.
  std::vector<std::string> polytope_text(const align::sequence_pair& pair,
                                         const align::alignment_polytope& polytope,
                                         const align::stable_columns& stable) const;
  static std::string text_heading(const align::sequence_pair& pair);
  std::string vertex_text(const align::sequence_pair& pair, const align::vertex& shown,
                          const align::stable_columns& stable) const;

  std::string stable_header() const;
  std::string stable_rows(const align::sequence_pair& pair,
                          const align::stable_columns& stable) const;

  std::string optimality_header() const;
  std::string optimality_row(const align::sequence_pair* pair,
                             const align::optimality& judged) const;

  std::string sensitivity_header() const;
  std::string sensitivity_rows(const align::sequence_pair& pair,
                               const align::sensitivity& found) const;

 private:
  std::string vertex_names() const;
  void add_vertex_fields(std::string& text, const align::sequence_pair* pair,
                         const align::vertex& shown) const;
  std::string alignment_fields(const align::sequence_pair& pair, const align::vertex& shown) const;
  std::string_view strand_name() const { return has_strand_ ? "\tstrand" : ""; }
  std::string_view strand_field(bool reverse) const;

  align::count_set counts_;
  bool has_strand_;
};

}  // namespace dnadice::output
