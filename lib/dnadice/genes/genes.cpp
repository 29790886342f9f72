#include "dnadice/genes/genes.hpp"

#include <algorithm>
#include <tuple>

#include "dnadice/genes/frame_reader.hpp"
#include "dnadice/sequence/strand.hpp"

namespace dnadice::genes {
namespace {

/// The letters from `start` on, which go round a ring as often as it takes.
std::string letters_around(const genome& source, std::size_t record, std::uint64_t start,
                           std::uint64_t length) {
  const auto& whole = source.records[record];
  if (whole.circular && length > 0) start %= whole.length;
  std::string text = letters(source, record, start, start + length);
  while (whole.circular && text.size() < length)
    text += letters(source, record, 0, length - text.size());
  return text;
}

/// The letters that an unrolled ring repeats at each end: more than a gene has across the origin.
std::uint64_t margin_of(const record& each) {
  return each.circular && each.length > 0 ? std::min<std::uint64_t>(each.length + 1000, 50'000) : 0;
}

genome unrolled(const genome& source) {
  std::vector<std::pair<std::string, std::string>> texts;
  for (std::size_t k = 0; k < source.records.size(); ++k) {
    const record& each = source.records[k];
    const std::uint64_t margin = margin_of(each);
    const std::uint64_t start = margin > 0 ? each.length - margin % each.length : each.start;
    texts.emplace_back(std::to_string(k),
                       letters_around(source, k, start, each.length + 2 * margin));
  }
  return make_genome(texts);
}

/// Of the copies of a ring's gene, keeps the one that ends between the margins.
std::vector<gene> rolled_up(const genome& source, const std::vector<gene>& copies) {
  std::vector<gene> kept;
  for (gene each : copies) {
    const record& whole = source.records[each.record];
    const std::uint64_t margin = margin_of(whole);
    const std::uint64_t length = each.length();
    const std::uint64_t last = each.strand == '+' ? each.end - 1 : each.start;
    if (last < margin || last >= margin + whole.length || length > whole.length) continue;
    each.start = whole.start + (each.start + whole.length - margin % whole.length) % whole.length;
    each.end = each.start + length;
    kept.push_back(each);
  }
  return kept;
}

}  // namespace

std::vector<gene> find_genes(const hmm::model& hmm, const genome& source, double threshold) {
  std::vector<gene> found = std::ranges::any_of(source.records, &record::circular)
                                ? rolled_up(source, read_frames(hmm, unrolled(source), threshold))
                                : read_frames(hmm, source, threshold);
  std::ranges::sort(found, {}, [](const gene& each) {
    return std::tuple(each.record, each.start, each.end, each.strand);
  });
  return found;
}

std::vector<gene_part> linear_parts(const genome& source, std::span<const gene> found) {
  std::vector<gene_part> parts;
  for (std::size_t k = 0; k < found.size(); ++k) {
    const gene& each = found[k];
    const record& whole = source.records[each.record];
    const std::uint64_t end = whole.start + whole.length;
    parts.push_back({each.record, each.start, std::min(each.end, end), k});
    if (each.end > end) parts.push_back({each.record, 0, each.end - end, k});
  }
  std::ranges::sort(parts);
  return parts;
}

std::string coding_sequence(const genome& source, const gene& found) {
  const std::string text = letters_around(source, found.record, found.start, found.length());
  return found.strand == '+' ? text : reverse_complement(text);
}

std::string start_codon(const genome& source, const gene& found) {
  if (found.lacks_start) return "";
  const std::uint64_t start = found.strand == '+' ? found.start : found.end - 3;
  return coding_sequence(source, {found.record, start, start + 3, found.strand});
}

std::string protein(const genome& source, const gene& found, genetic_code code) {
  std::string acids = translate(coding_sequence(source, found), code);
  if (acids.ends_with('*')) acids.pop_back();
  if (!found.lacks_start && !acids.empty()) acids.front() = 'M';
  return acids;
}

}  // namespace dnadice::genes
