#pragma once

#include "dnadice/counts/fit.hpp"
#include "dnadice/output/output_file.hpp"

namespace dnadice::output {

/// Writes what `mle` finds. Critical points that are too many to keep come first, as they are
/// found.
class fit_report {
 public:
  fit_report(output_file& out, bool json) : out_(out), json_(json) {}

  void add_points(std::span<const counts::critical_point> points);
  void finish(const counts::fit& result, std::string_view model_name);

 private:
  output_file& out_;
  bool json_;
  bool streaming_ = false;
};

std::string fit_text(const counts::fit& result, std::string_view model_name);
std::string description_text(const counts::description& model, std::string_view model_name);
/// The columns of `append_point_text`.
inline constexpr std::string_view point_header = "type\tcertified\tlog_likelihood\tcoordinates\n";
void append_point_text(std::string& text, const counts::critical_point& point);

/// The members of a fit's JSON object, all but `points`.
std::string fit_json_members(const counts::fit& result, std::string_view model_name);
std::string description_json(const counts::description& model, std::string_view model_name);
void append_point_json(std::string& text, const counts::critical_point& point);

std::string_view completeness_name(counts::completeness level);

}  // namespace dnadice::output
