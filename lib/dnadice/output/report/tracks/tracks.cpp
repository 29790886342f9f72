#include "dnadice/output/report/tracks/tracks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "dnadice/support/parallel.hpp"

namespace dnadice::output::report {
namespace {

using interval = std::pair<std::uint64_t, std::uint64_t>;

std::vector<interval> near_short_segments(const auto& segments) {
  constexpr std::uint64_t flank = 500;
  constexpr std::uint64_t longest = 10'000;
  std::vector<interval> near;
  for (const hmm::segment& each : segments) {
    if (each.length() > longest) continue;
    const std::uint64_t start = each.start - std::min(each.start, flank);
    if (near.empty() || near.back().second < start) near.emplace_back(start, 0);
    near.back().second = std::max(near.back().second, each.end + flank);
  }
  return near;
}

void lay_out(record_track& track, std::span<const interval> near, std::uint64_t fine,
             std::uint64_t coarse) {
  const std::uint64_t end = track.place.start + track.place.length;
  for (std::uint64_t at = track.place.start; at < end; at = track.sums.edges.back()) {
    while (!near.empty() && near.front().second <= at) near = near.subspan(1);
    const std::uint64_t next = near.empty() ? end : near.front().first / fine * fine;
    const std::uint64_t edge =
        next <= at ? (at | (fine - 1)) + 1 : std::min(next, (at | (coarse - 1)) + 1);
    track.sums.append(std::min(edge, end), next <= at);
  }
}

void count_letters(const genome& batch, std::size_t record, bins& sums) {
  const bool is_dna = batch.alphabet.is_dna();
  for (std::size_t bin = 0; bin < sums.size(); ++bin) {
    const std::uint64_t start = sums.edges[bin];
    const std::uint64_t end = sums.edges[bin + 1];
    for (const contig& chain : contigs_of(batch, record, start, end)) {
      sums[bin][bins::letters] += chain.within(start, end).length;
      if (!is_dna) continue;
      const cpg_counts counts = count_cpg(batch, chain.within(start, end));
      sums[bin][bins::c] += counts.c;
      sums[bin][bins::g] += counts.g;
      sums[bin][bins::cpg] += counts.cpg;
      // A CpG across the edge belongs to the bin of its C.
      if (end < chain.start + chain.length)
        sums[bin][bins::cpg] += count_cpg(batch, chain.within(end - 1, end + 1)).cpg;
    }
  }
}

/// Shares out `amount` over the bins that a segment overlaps. `bin` is at or before the first.
void spread(bins& sums, std::size_t& bin, const hmm::segment& part, std::size_t column,
            double amount) {
  while (sums.edges[bin + 1] <= part.start) ++bin;
  for (std::size_t k = bin; k < sums.size() && sums.edges[k] < part.end; ++k) {
    const auto overlap =
        std::min(part.end, sums.edges[k + 1]) - std::max(part.start, sums.edges[k]);
    sums[k][column] += amount * overlap / part.length();
  }
}

/// Keeps the order. Of equally long items, the earlier ones stay.
template <class Item>
void keep_longest(std::vector<Item>& items, std::size_t most, const auto& length_of) {
  if (items.size() <= most) return;
  std::vector<std::uint64_t> lengths(items.size());
  std::ranges::transform(items, lengths.begin(), length_of);
  std::ranges::nth_element(lengths, lengths.begin() + most - 1, std::greater());
  const std::uint64_t least = lengths[most - 1];
  std::ptrdiff_t ties = std::count(lengths.begin(), lengths.begin() + most, least);
  std::erase_if(items, [&](const Item& each) {
    return length_of(each) < least || (length_of(each) == least && ties-- <= 0);
  });
}

}  // namespace

void bins::append(std::uint64_t end, bool is_near) {
  edges.push_back(end);
  near.push_back(is_near);
  sums.resize(sums.size() + columns);
}

bins bins::merged(std::uint64_t fine, std::uint64_t coarse) const {
  bins joined{columns, {edges[0]}};
  for (std::size_t bin = 0; bin < size(); ++bin) {
    const std::size_t last = joined.size() - 1;
    const bool is_near = near[bin] || (bin > 0 && joined.near[last]);
    if (bin > 0 && (joined.edges[last] ^ (edges[bin + 1] - 1)) < (is_near ? fine : coarse)) {
      joined.edges.back() = edges[bin + 1];
      joined.near[last] = is_near;
    } else {
      joined.append(edges[bin + 1], near[bin]);
    }
    for (std::size_t k = 0; k < columns; ++k) joined[joined.size() - 1][k] += (*this)[bin][k];
  }
  return joined;
}

/// A segment, or what one has on one side of a ring's origin.
struct genome_tracks::part : hmm::segment {
  std::string_view name;
};

genome_tracks::genome_tracks(track_options settings)
    : options(std::move(settings)), totals(options.labels.size()) {
  for (std::size_t k = 0; k < std::min(options.labels.size(), most_lanes); ++k)
    lanes.push_back({options.labels[k]});
  if (options.labels.size() > most_lanes) lanes.back().name = "all others";
}

void genome_tracks::add(const genome& batch, std::span<const hmm::segment> segments,
                        std::span<const std::string> names) {
  is_dna = batch.alphabet.is_dna();
  count_segments(segments);
  const std::vector<part> parts = linear_parts(batch, segments, names);
  const auto segments_of = [&](std::size_t record) {
    return std::span(std::ranges::equal_range(parts, record, {}, &hmm::segment::record));
  };
  const record_list kept = keep_longest_records(batch);
  std::vector<std::vector<interval>> near(kept.size());
  for (std::size_t record = 0; record < kept.size(); ++record) {
    if (kept[record] == nullptr) continue;
    near[record] = near_short_segments(segments_of(record));
    for (const auto& [start, end] : near[record]) kept[record]->near_length += end - start;
  }
  widen_bins();
  parallel_for(kept.size(), [&](std::size_t record) {
    if (kept[record] == nullptr) return;
    bins& sums = kept[record]->sums;
    lay_out(*kept[record], near[record], fine, coarse);
    count_letters(batch, record, sums);
    for (std::size_t bin = 0; const hmm::segment& each : segments_of(record))
      spread(sums, bin, each, bins::covered(lane_of(each)), each.length());
  });
  if (options.posteriors && std::ranges::count(kept, nullptr) < std::ssize(kept))
    add_posteriors(batch, kept);
  forget_dropped_records();
  list_segments(batch, parts, kept);
  keep_extents(parts, kept);
  records_seen += batch.records.size();
  for (const contig& chain : batch.contigs) letters_seen += chain.length;
}

std::vector<genome_tracks::part> genome_tracks::linear_parts(const genome& batch,
                                                             std::span<const hmm::segment> segments,
                                                             std::span<const std::string> names) {
  std::vector<part> parts;
  parts.reserve(segments.size());
  for (std::size_t k = 0; k < segments.size(); ++k) {
    const hmm::segment& whole = segments[k];
    const record& own = batch.records[whole.record];
    const auto add_part = [&](std::uint64_t start, std::uint64_t end) {
      part& made = parts.emplace_back(part{whole, names.empty() ? std::string_view() : names[k]});
      made.start = start;
      made.end = end;
      made.mass *= 1.0 * made.length() / whole.length();
    };
    add_part(whole.start, std::min(whole.end, own.start + own.length));
    if (whole.end > own.start + own.length) add_part(own.start, whole.end - own.length);
  }
  if (parts.size() > segments.size())
    std::ranges::stable_sort(parts, {},
                             [](const part& each) { return std::pair(each.record, each.start); });
  return parts;
}

/// Returns the track of each of the batch's records, or null.
genome_tracks::record_list genome_tracks::keep_longest_records(const genome& batch) {
  for (std::size_t k = 0; k < batch.records.size(); ++k) {
    const record& each = batch.records[k];
    if (each.length > 0)
      records.push_back({records_seen + k, each, {bins::covered(lanes.size()), {each.start}}});
  }
  keep_longest(records, most_records, [](const record_track& each) { return each.place.length; });
  record_list kept(batch.records.size());
  for (record_track& each : records) {
    if (each.number >= records_seen) kept[each.number - records_seen] = &each;
  }
  return kept;
}

void genome_tracks::widen_bins() {
  constexpr std::uint64_t finest = 32;
  constexpr std::uint64_t most_coarse_bins = 250'000;
  const std::uint64_t most_fine_bins = 4'500'000 / (2 + lanes.size());
  std::uint64_t length = 0;
  std::uint64_t near_length = 0;
  for (const record_track& each : records) {
    length += each.place.length;
    near_length += each.near_length;
  }
  const auto before = std::pair(fine, coarse);
  fine = std::max({fine, std::min(finest, std::bit_ceil(length / 8192)),
                   std::bit_ceil(near_length / most_fine_bins)});
  coarse = std::max({coarse, fine, std::bit_ceil(length / most_coarse_bins)});
  if (before == std::pair(fine, coarse)) return;
  for (record_track& each : records) each.sums = each.sums.merged(fine, coarse);
}

void genome_tracks::add_posteriors(const genome& batch, const record_list& kept) {
  // The last of all labels has what the others leave.
  const std::size_t computed = posterior_lanes() - options.covers_all;
  std::vector<std::size_t> labels(computed);
  std::iota(labels.begin(), labels.end(), 0);
  std::vector<std::size_t> reached(kept.size());
  std::size_t turn = 0;
  const auto add_masses = [&](std::span<const hmm::segment> masses) {
    for (const hmm::segment& each : masses) {
      const std::size_t column = bins::mass(turn++ % computed);
      if (record_track* const track = kept[each.record])
        spread(track->sums, reached[each.record], each, column, each.mass);
    }
  };
  if (computed > 0) options.posteriors(batch, labels, fine, add_masses);
  if (!options.covers_all) return;
  for (record_track* const track : kept) {
    for (std::size_t bin = 0; track != nullptr && bin < track->sums.size(); ++bin) {
      float* const sums = track->sums[bin];
      sums[bins::mass(computed)] = sums[bins::letters];
      for (std::size_t k = 0; k < computed; ++k) sums[bins::mass(computed)] -= sums[bins::mass(k)];
    }
  }
}

void genome_tracks::count_segments(std::span<const hmm::segment> segments) {
  for (const hmm::segment& each : segments) {
    lane& own = lanes[lane_of(each)];
    const std::size_t step = lane::steps_per_decade * std::log10(each.length()) + 1e-9;
    own.lengths.resize(std::max(own.lengths.size(), step + 1));
    ++own.lengths[step];
    for (segment_totals* const sums : {&own.totals, &totals[each.label]}) {
      ++sums->segments;
      sums->letters += each.length();
    }
  }
}

void genome_tracks::forget_dropped_records() {
  const auto dropped = [&](std::size_t number) {
    return !std::ranges::binary_search(records, number, {}, &record_track::number);
  };
  for (lane& own : lanes) {
    std::erase_if(own.listed,
                  [&](const listed_segment& each) { return dropped(each.place.record); });
    std::erase_if(own.drawn, [&](const extent& each) { return dropped(each.record); });
  }
}

void genome_tracks::list_segments(const genome& batch, std::span<const part> parts,
                                  const record_list& kept) {
  const std::size_t most = most_listed / lanes.size();
  const auto trim = [&](lane& own) {
    own.lists_all &= own.listed.size() <= most;
    keep_longest(own.listed, most, [](const listed_segment& each) { return each.place.length(); });
  };
  for (const part& each : parts) {
    if (kept[each.record] == nullptr) continue;
    lane& own = lanes[lane_of(each)];
    own.listed.push_back({each, std::string(each.name)});
    own.listed.back().place.record += records_seen;
    if (own.listed.size() > 2 * most) trim(own);
  }
  for (lane& own : lanes) {
    trim(own);
    for (auto& [place, name, counts] : own.listed) {
      if (is_dna && place.record >= records_seen)
        counts = count_cpg(batch, place.record - records_seen, place.start, place.end);
    }
  }
}

void genome_tracks::keep_extents(std::span<const part> parts, const record_list& kept) {
  for (const part& each : parts) {
    lane& own = lanes[lane_of(each)];
    if (kept[each.record] == nullptr || !own.draws_all) continue;
    std::vector<extent>& drawn = own.drawn;
    const std::size_t number = records_seen + each.record;
    if (drawn.empty() || drawn.back().record != number || drawn.back().end < each.start)
      drawn.push_back({number, each.start, each.end});
    drawn.back().end = std::max(drawn.back().end, each.end);
    own.draws_all = drawn.size() <= most_drawn / lanes.size();
    if (!own.draws_all) drawn = std::vector<extent>();
  }
}

}  // namespace dnadice::output::report
