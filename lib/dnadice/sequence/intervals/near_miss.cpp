#include "dnadice/sequence/intervals/near_miss.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "dnadice/sequence/formats/text_lines.hpp"

namespace dnadice {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string bare_name(std::string_view name) {
  // NCBI's old headers, such as "gi|9626243|ref|NC_001416.1|", end in the accession.
  if (name.size() > 1 && name.ends_with('|'))
    name = name.substr(0, name.size() - 1).substr(name.rfind('|', name.size() - 2) + 1);
  std::string bare = in_lower_case(name);
  for (const std::string_view prefix : {"chromosome", "chrom", "chr"}) {
    if (!bare.starts_with(prefix)) continue;
    bare.erase(0, std::min(bare.find_first_not_of("_-0", prefix.size()), bare.size() - 1));
    break;
  }
  // The number after the dot of `contig1.2` is no version.
  constexpr std::size_t serial = 5;
  const std::size_t dot = bare.rfind('.');
  if (dot > serial && dot < bare.size() && is_digits(bare.substr(dot - serial, serial)) &&
      is_digits(bare.substr(dot + 1)))
    bare.erase(dot);
  return bare == "mt" ? "m" : bare;
}

near_miss::near_miss(std::string wanted) : wanted_(std::move(wanted)) {}

void near_miss::consider(std::string_view name) {
  if (++count_ <= 3) first_names_.emplace_back(name);
  if (best_distance_ == 0) return;
  const std::string wanted = bare_name(wanted_).substr(0, 100);
  const std::string offered = bare_name(name).substr(0, 100);
  const bool accession = name.find('|' + wanted_) != std::string_view::npos;
  const std::size_t distance = accession ? 0 : edit_distance(wanted, offered);
  // Chromosome 2 is no misspelling of chromosome 1.
  if (distance < best_distance_ && distance <= std::min<std::size_t>(2, offered.size() / 4)) {
    best_distance_ = distance;
    best_ = name;
  }
}

std::string near_miss::advice() const {
  if (!best_.empty()) return fmt::format("did you mean '{}'?", best_);
  if (count_ == 0) return "there are no records";
  return fmt::format("the input has '{}'{}", fmt::join(first_names_, "', '"),
                     count_ > 3 ? fmt::format(" and {} more", count_ - 3) : "");
}

}  // namespace dnadice
