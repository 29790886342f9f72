#include <algorithm>

#include "dnadice/align/pairs.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {
namespace {

constexpr std::uint64_t batch_letters = 1 << 20;

/// Of all unordered pairs of `count` records, those whose first record comes before `record`.
std::size_t pairs_before(std::size_t record, std::size_t count) {
  return record * (2 * count - record - 1) / 2;
}

double mean_length(const std::vector<held_part>& parts) {
  double sum = 0;
  for (const held_part& each : parts) sum += static_cast<double>(each.end - each.start);
  return sum / static_cast<double>(std::max<std::size_t>(parts.size(), 1));
}

}  // namespace

void check_cells(const sequence_pair& pair, double most) {
  const std::size_t n = pair.query.letters.size();
  const std::size_t m = pair.target.letters.size();
  if (static_cast<double>(n) * static_cast<double>(m) <= most) return;
  throw error(remedy{"region", "chooses parts of them"},
              "'{}' and '{}' have {} x {} letters, and the limit is {:.0e}", pair.query.name,
              pair.target.name, n, m, most);
}

sequence held_part::unpack() const {
  const auto& whole = file->records[record];
  return {whole.name, start, whole.start + whole.length + whole.remaining,
          letters(*file, record, start, end)};
}

pair_list::pair_list(const std::vector<std::string>& paths, const read_options& options,
                     pairing plan)
    : pair_list(pair_source(paths, options, plan)) {}

pair_list::pair_list(const pair_source& source) : pair_list(source.list_of(source.read_all())) {}

pair_list::pair_list(layout shape, held_parts queries, held_parts targets)
    : shape_(shape), queries_(std::move(queries)), targets_(std::move(targets)) {
  const std::size_t count = queries_->size();
  switch (shape_) {
    case layout::neighbours:
      size_ = count / 2;
      break;
    case layout::side_by_side:
      size_ = count;
      break;
    case layout::product:
      size_ = count * targets_->size();
      break;
    case layout::with_later:
      size_ = pairs_before(count, count);
      break;
    case layout::with_others:
      size_ = 2 * pairs_before(count, count);
      break;
  }
}

pair_list::place pair_list::locate(std::size_t index) const {
  const std::vector<held_part>& queries = *queries_;
  const std::vector<held_part>& targets = *targets_;
  const std::size_t count = targets.size();
  index += skipped_;
  if (shape_ == layout::neighbours) return {queries[2 * index], targets[2 * index + 1], 0};
  if (shape_ == layout::side_by_side) return {queries[index], targets[index], 0};
  if (shape_ == layout::product)
    return {queries[index / count], targets[index % count], first_rank_ + index % count};
  if (shape_ == layout::with_others) {
    const std::size_t query = index / (count - 1);
    const std::size_t rank = index % (count - 1);
    return {queries[query], targets[rank < query ? rank : rank + 1], rank};
  }
  const auto passed = [&](const held_part& query) {
    return pairs_before(&query - queries.data() + 1, count) <= index;
  };
  const std::size_t query = std::ranges::partition_point(queries, passed) - queries.begin();
  const std::size_t rank = index - pairs_before(query, count);
  return {queries[query], targets[query + 1 + rank], rank};
}

sequence_pair pair_list::operator[](std::size_t index) const {
  const place at = locate(index);
  return {first_number_ + index, at.query.unpack(), at.target.unpack(), at.rank};
}

alignment pair_list::given_alignment(std::size_t index) const {
  const place at = locate(index);
  const std::string query = aligned_letters(*at.query.file, at.query.record);
  const std::string target = aligned_letters(*at.target.file, at.target.record);
  if (query.size() != target.size()) {
    throw error(
        "'{}' has {} columns and '{}' has {}; a given alignment is aligned FASTA, with '-' for a "
        "space",
        at.query.unpack().name, query.size(), at.target.unpack().name, target.size());
  }
  return from_gapped_rows(query, target);
}

void pair_list::keep_shard(std::size_t shard, std::size_t shards) {
  const auto edge = [&](std::size_t k) { return (size_ * k + shards - 1) / shards; };
  first_number_ += edge(shard);
  skipped_ += edge(shard);
  size_ = edge(shard + 1) - edge(shard);
}

std::size_t pair_list::batch_end(std::size_t first, std::size_t most_pairs,
                                 std::uint64_t enough_letters) const {
  std::size_t end = first;
  for (std::uint64_t sum = 0; end < size_ && end - first < most_pairs && sum < enough_letters;) {
    const place at = locate(end++);
    sum += at.query.end - at.query.start + at.target.end - at.target.start;
  }
  return end;
}

std::vector<sequence_pair> pair_list::unpack(std::size_t first, std::size_t end) const {
  std::vector<sequence_pair> batch;
  batch.reserve(end - first);
  for (std::size_t index = first; index < end; ++index) {
    const place at = locate(index);
    const bool same_query = at.rank > 0 && index > first;
    batch.push_back({first_number_ + index, same_query ? batch.back().query : at.query.unpack(),
                     at.target.unpack(), at.rank});
  }
  return batch;
}

void pair_list::for_each_batch(std::size_t most_pairs, const batch_visitor& visit) const {
  for (std::size_t first = 0, end = 0; first < size_; first = end) {
    end = batch_end(first, most_pairs, batch_letters);
    visit(unpack(first, end));
  }
}

void pair_list::batches_in_order(const batch_task& work) const {
  constexpr std::size_t most_batches = 1024;
  constexpr std::size_t most_pairs = 8192;
  const double pair_letters = mean_length(*queries_) + mean_length(*targets_);
  // Large batches fill the lanes best, and small ones at the end let the threads finish together.
  const auto enough_after = [&](std::size_t first) {
    const double share =
        pair_letters * static_cast<double>(size_ - first) / static_cast<double>(2 * thread_count());
    return static_cast<std::uint64_t>(std::clamp<double>(share, batch_letters >> 4, batch_letters));
  };
  for (std::vector<std::size_t> edges{0}; edges[0] < size_; edges = {edges.back()}) {
    while (edges.back() < size_ && edges.size() <= most_batches)
      edges.push_back(batch_end(edges.back(), most_pairs, enough_after(edges.back())));
    parallel_in_order(edges.size() - 1,
                      [&](std::size_t k) { return work(unpack(edges[k], edges[k + 1])); });
  }
}

}  // namespace dnadice::align
