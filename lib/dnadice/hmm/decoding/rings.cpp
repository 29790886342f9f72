#include "dnadice/hmm/decoding/rings.hpp"

#include <algorithm>
#include <tuple>

namespace dnadice::hmm {
namespace {

/// Fills a genome's letters from `parts` of another's, which it has room for end to end.
void copy_letters(const genome& source, std::span<const contig> parts, std::uint64_t total,
                  genome& copy) {
  const bool is_dna = source.alphabet.is_dna();
  std::uint8_t* bytes = is_dna && total > 0 ? copy.bases.extend(total) : nullptr;
  if (bytes) std::fill_n(bytes, (total + 3) / 4, 0);
  std::uint64_t at = 0;
  for (const contig& part : parts) {
    for (ambiguous_letter letter : ambiguous_in(source, part.first, part.length)) {
      letter.index = letter.index - part.first + at;
      copy.ambiguous.push_back(letter);
    }
    for (std::uint64_t index = part.first; index < part.first + part.length; ++index, ++at) {
      if (is_dna) {
        bytes[at / 4] |= source.bases[index] << (2 * (at % 4));
      } else {
        copy.symbols.push_back(source.symbols[index]);
      }
    }
  }
}

}  // namespace

impossible_record::impossible_record(const genome& source, std::size_t index, std::uint64_t at,
                                     bool labelled)
    : error("record {} is impossible under the model{}: no path gets past the {} at position {}",
            source.records[index].name, labelled ? " and the labels" : "",
            letters(source, index, at, at + 1), at + 1),
      record(index),
      position(at) {}

bool is_ring(const record& own) {
  return own.circular && own.start == 0 && own.remaining == 0 && own.length > 0;
}

bool has_rings(const genome& source) { return std::ranges::any_of(source.records, is_ring); }

unrolled_rings::unrolled_rings(const genome& source, std::span<const segment> covered)
    : source_(&source), shifts_(source.records.size()) {
  constexpr std::uint64_t shortest_margin = 256;
  constexpr std::uint64_t longest_margin = 50'000;
  std::vector<std::uint64_t> reach(source.records.size());
  for (const segment& each : covered) reach[each.record] = std::max(reach[each.record], each.end);
  unrolled_.records = source.records;
  unrolled_.alphabet = source.alphabet;
  std::vector<contig> parts;
  std::uint64_t total = 0;
  const auto add = [&](const contig& part, std::uint64_t start) {
    parts.push_back(part);
    std::vector<contig>& all = unrolled_.contigs;
    if (all.empty() || all.back().record != part.record ||
        all.back().start + all.back().length != start)
      all.push_back({part.record, start, total, 0});
    all.back().length += part.length;
    total += part.length;
  };
  for (std::size_t index = 0; index < source.records.size(); ++index) {
    record& own = unrolled_.records[index];
    if (!is_ring(own)) {
      for (const contig& chain : contigs_of(source, index)) add(chain, chain.start);
      continue;
    }
    const std::uint64_t turn = own.length;
    const std::uint64_t margin = shifts_[index] = std::clamp(turn, shortest_margin, longest_margin);
    own.length = margin + std::max(turn, reach[index]) + margin;
    own.circular = false;
    for (std::uint64_t done = 0, from = (turn - margin % turn) % turn; done < own.length;
         from = 0) {
      const std::uint64_t to = std::min(turn, from + own.length - done);
      for (const contig& chain : contigs_of(source, index, from, to))
        add(chain.within(from, to), done + std::max(chain.start, from) - from);
      done += to - from;
    }
  }
  copy_letters(source, parts, total, unrolled_);
}

void unrolled_rings::read(const std::function<void(const genome&)>& work) const try {
  work(unrolled_);
} catch (const impossible_record& failure) {
  const std::uint64_t shift = shifts_[failure.record];
  if (shift == 0) throw;
  const std::uint64_t turn = source_->records[failure.record].length;
  throw impossible_record(*source_, failure.record, (failure.position + turn - shift % turn) % turn,
                          /*labelled=*/false);
}

std::pair<std::uint64_t, std::uint64_t> unrolled_rings::clip(std::size_t record,
                                                             std::uint64_t start,
                                                             std::uint64_t end) const {
  const std::uint64_t first = shifts_[record];
  if (first == 0) return {start, end};
  const std::uint64_t last = first + source_->records[record].length;
  return {std::clamp(start, first, last) - first, std::clamp(end, first, last) - first};
}

void join_across_origin(const record& own, std::vector<segment>& segments) {
  if (!is_ring(own) || segments.size() < 2) return;
  segment next = segments.front();
  next.start += own.length;
  next.end += own.length;
  if (!segments.back().runs_into(next)) return;
  extend(segments, next);
  segments.erase(segments.begin());
}

void decode_with_rings(const genome& source, const segment_sink& sink, const decoder& decode) {
  if (!has_rings(source)) return decode(source, sink);
  const unrolled_rings rings(source);
  std::vector<segment> held;
  const auto flush = [&] {
    if (held.empty()) return;
    join_across_origin(source.records[held.front().record], held);
    sink(held);
    held.clear();
  };
  const auto hold = [&](std::span<const segment> batch) {
    for (segment each : batch) {
      if (!held.empty() && held.front().record != each.record) flush();
      std::tie(each.start, each.end) = rings.clip(each.record, each.start, each.end);
      if (each.length() > 0) held.push_back(each);
    }
  };
  rings.read([&](const genome& lines) { decode(lines, hold); });
  flush();
}

void annotate_with_rings(const genome& source, std::span<segment> segments,
                         const std::function<void(const genome&)>& annotate) {
  if (!has_rings(source)) return annotate(source);
  const unrolled_rings rings(source, segments);
  const auto move = [&](std::uint64_t sign) {
    for (segment& each : segments) {
      each.start += sign * rings.shift(each.record);
      each.end += sign * rings.shift(each.record);
    }
  };
  move(1);
  rings.read(annotate);
  move(-1);
}

}  // namespace dnadice::hmm
