#include "dnadice/align/pairs.hpp"

#include <algorithm>
#include <unordered_map>

#include "dnadice/sequence/intervals/near_miss.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/input_file.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {

void check_cells(const sequence_pair& pair, double most) {
  const std::size_t n = pair.query.letters.size();
  const std::size_t m = pair.target.letters.size();
  if (static_cast<double>(n) * static_cast<double>(m) <= most) return;
  throw error(
      "'{}' and '{}' have {} x {} letters, and the limit is {:.0e}; choose parts of them with "
      "--region",
      pair.query.name, pair.target.name, n, m, most);
}

pair_list::pair_list(const std::vector<std::string>& paths, read_options options) {
  if (paths.empty() || paths.size() > 2)
    throw usage_error("give two files whose records pair up in order, or one file of pairs");
  // Whole records are read, because PAF and SAM give their lengths.
  const std::vector<region> regions = std::exchange(options.regions, {});
  options.unique_names = false;
  std::vector<bool> found(regions.size());
  std::vector<std::vector<part>> by_file;
  for (const std::string& path : paths) {
    files_.push_back(read_genome({path}, options));
    by_file.push_back(parts_of_file(files_.size() - 1, regions, found));
  }
  if (const auto missing = std::find(found.begin(), found.end(), false); missing != found.end()) {
    const std::string& name = regions[missing - found.begin()].name;
    near_miss similar(name);
    for (const genome& file : files_) {
      for (const record& each : file.records) similar.consider(each.name);
    }
    throw error("no record is named '{}'; {}", name, similar.advice());
  }
  if (paths.size() == 1) {
    parts_ = std::move(by_file[0]);
    if (parts_.size() % 2 == 0) return;
    throw error(
        "{}: '{}' has no partner; one file must hold pairs, as records 1-2, 3-4 and so on, or give "
        "two files",
        display_name(paths[0]), describe(parts_.back()).name);
  }
  if (by_file[0].size() != by_file[1].size()) {
    throw error(
        "{} has {} records and {} has {}; they are paired in order, so they need as many each",
        display_name(paths[0]), by_file[0].size(), display_name(paths[1]), by_file[1].size());
  }
  for (std::size_t k = 0; k < by_file[0].size(); ++k)
    parts_.insert(parts_.end(), {by_file[0][k], by_file[1][k]});
}

std::vector<pair_list::part> pair_list::parts_of_file(std::size_t file,
                                                      std::span<const region> regions,
                                                      std::vector<bool>& found) const {
  const std::vector<record>& records = files_[file].records;
  std::unordered_map<std::string_view, std::size_t> by_name;
  for (std::size_t r = 0; !regions.empty() && r < records.size(); ++r)
    by_name.emplace(records[r].name, r);
  std::vector<part> parts;
  for (std::size_t k = 0; k < regions.size(); ++k) {
    const bool whole = !regions[k].whole_name.empty() && by_name.contains(regions[k].whole_name);
    const region wanted = whole ? region{regions[k].whole_name} : regions[k];
    const auto named = by_name.find(wanted.name);
    if (named == by_name.end()) continue;
    const std::uint64_t length = records[named->second].length;
    if (wanted.start > 0 && wanted.start >= length)
      throw error("a region starts at {}, but '{}' has {} letters", wanted.start + 1, wanted.name,
                  length);
    parts.push_back({file, named->second, wanted.start, std::min(wanted.end, length)});
    found[k] = true;
  }
  if (!parts.empty()) return parts;
  for (std::size_t r = 0; r < records.size(); ++r) parts.push_back({file, r, 0, records[r].length});
  return parts;
}

sequence pair_list::describe(const part& piece) const {
  const record& whole = files_[piece.file].records[piece.record];
  return {whole.name, piece.start, whole.length};
}

sequence_pair pair_list::operator[](std::size_t index) const {
  const auto with_letters = [&](const part& piece) {
    sequence result = describe(piece);
    result.letters = letters(files_[piece.file], piece.record, piece.start, piece.end);
    return result;
  };
  return {first_number_ + index, with_letters(parts_[2 * index]),
          with_letters(parts_[2 * index + 1])};
}

alignment pair_list::given_alignment(std::size_t index) const {
  const part& first = parts_[2 * index];
  const part& second = parts_[2 * index + 1];
  const std::string query = aligned_letters(files_[first.file], first.record);
  const std::string target = aligned_letters(files_[second.file], second.record);
  if (query.size() != target.size()) {
    throw error(
        "'{}' has {} columns and '{}' has {}; a given alignment is aligned FASTA, with '-' for a "
        "space",
        describe(first).name, query.size(), describe(second).name, target.size());
  }
  return from_gapped_rows(query, target);
}

void pair_list::keep_shard(std::size_t shard, std::size_t shards) {
  const auto edge = [&](std::size_t k) { return (size() * k + shards - 1) / shards; };
  first_number_ += edge(shard);
  parts_ = {parts_.begin() + 2 * edge(shard), parts_.begin() + 2 * edge(shard + 1)};
}

std::vector<std::size_t> pair_list::batch_edges(std::size_t most_pairs,
                                                std::uint64_t enough_letters) const {
  std::vector<std::size_t> edges{0};
  std::uint64_t sum = 0;
  for (std::size_t end = 1; end <= size(); ++end) {
    for (const part& piece : std::span(parts_).subspan(2 * end - 2, 2))
      sum += piece.end - piece.start;
    if (end < size() && end - edges.back() < most_pairs && sum < enough_letters) continue;
    edges.push_back(end);
    sum = 0;
  }
  return edges;
}

std::vector<sequence_pair> pair_list::unpack(std::size_t first, std::size_t end) const {
  std::vector<sequence_pair> batch(end - first);
  parallel_for(batch.size(), [&](std::size_t k) { batch[k] = (*this)[first + k]; });
  return batch;
}

void pair_list::for_each_batch(
    std::size_t most_pairs,
    const std::function<void(std::span<const sequence_pair>)>& visit) const {
  const std::vector<std::size_t> edges = batch_edges(most_pairs, batch_letters);
  for (std::size_t k = 1; k < edges.size(); ++k) visit(unpack(edges[k - 1], edges[k]));
}

void pair_list::batches_in_order(const batch_task& work) const {
  std::uint64_t letters = 0;
  for (const part& piece : parts_) letters += piece.end - piece.start;
  const std::vector<std::size_t> edges =
      batch_edges(SIZE_MAX, std::clamp<std::uint64_t>(letters / (16 * thread_count()),
                                                      batch_letters / 32, batch_letters));
  parallel_in_order(edges.size() - 1,
                    [&](std::size_t k) { return work(unpack(edges[k], edges[k + 1])); });
}

}  // namespace dnadice::align
