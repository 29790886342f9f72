#include "dnadice/hmm/decoding/rings.hpp"

#include <algorithm>
#include <tuple>

#include "dnadice/hmm/model/reachable.hpp"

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
                                     bool with_labels)
    : error("record {} is impossible under the model{}: no path gets past the {} at position {}",
            source.records[index].name, with_labels ? " and the labels" : "",
            letters(source, index, at, at + 1), at + 1),
      record(index),
      position(at),
      labelled(with_labels) {}

bool is_ring(const record& own) {
  return own.circular && own.start == 0 && own.remaining == 0 && own.length > 0;
}

bool has_rings(const model& hmm, const genome& source) {
  if (std::ranges::none_of(source.records, is_ring)) return false;
  const std::vector<bool> recurrent = recurrent_states(hmm);
  return std::ranges::count(recurrent, true) > 0;
}

unrolled_rings::unrolled_rings(const genome& source, std::span<const segment> covered,
                               const std::vector<bool>& wanted)
    : source_(&source), shifts_(source.records.size()) {
  constexpr std::uint64_t shortest_margin = 256;
  constexpr std::uint64_t longest_margin = 50'000;
  std::vector<std::uint64_t> reach(source.records.size());
  for (const segment& each : covered) reach[each.record] = std::max(reach[each.record], each.end);
  unrolled_.records = source.records;
  unrolled_.alphabet = source.alphabet;
  std::uint64_t total = 0;
  const auto add = [&](const contig& part, std::uint64_t start) {
    parts_.push_back(part);
    std::vector<contig>& all = unrolled_.contigs;
    if (all.empty() || all.back().record != part.record ||
        all.back().start + all.back().length != start)
      all.push_back({part.record, start, total, 0});
    all.back().length += part.length;
    total += part.length;
  };
  for (std::size_t index = 0; index < source.records.size(); ++index) {
    record& own = unrolled_.records[index];
    if (!wanted.empty() && !wanted[index]) continue;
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
  copy_letters(source, parts_, total, unrolled_);
}

std::vector<contig> unrolled_rings::margins() const {
  std::vector<contig> chains;
  for (const contig& chain : unrolled_.contigs) {
    const std::uint64_t end = 2 * shifts_[chain.record];
    if (chain.start < end) chains.push_back(chain.within(0, end));
  }
  return chains;
}

std::pair<std::uint64_t, std::uint64_t> unrolled_rings::turn(std::size_t record) const {
  const std::uint64_t from = shifts_[record] + source_->records[record].start;
  const std::uint64_t to = from + source_->records[record].length;
  const std::span<const contig> chains = contigs_of(unrolled_, record, from, to);
  if (chains.empty()) return {};
  const contig last = chains.back().within(from, to);
  return {chains.front().within(from, to).first, last.first + last.length};
}

std::vector<constrained_span> unrolled_rings::unroll(
    std::span<const constrained_span> constraints) const {
  const auto end_of = [](const auto& letters) { return letters.first + letters.length; };
  std::vector<constrained_span> repeated;
  for (std::uint64_t at = 0; const contig& part : parts_) {
    for (auto span = std::ranges::upper_bound(constraints, part.first, {}, end_of);
         span != constraints.end() && span->first < end_of(part); ++span) {
      const std::uint64_t first = std::max(span->first, part.first);
      constrained_span& copy = repeated.emplace_back(*span);
      copy.first = at + first - part.first;
      copy.length = std::min(end_of(*span), end_of(part)) - first;
    }
    at += part.length;
  }
  return repeated;
}

void unrolled_rings::read(const std::function<void(const genome&)>& work) const try {
  work(unrolled_);
} catch (const impossible_record& failure) {
  const std::uint64_t shift = shifts_[failure.record];
  if (shift == 0) throw;
  const std::uint64_t turn = source_->records[failure.record].length;
  throw impossible_record(*source_, failure.record, (failure.position + turn - shift % turn) % turn,
                          failure.labelled);
}

std::pair<std::uint64_t, std::uint64_t> unrolled_rings::clip(std::size_t record,
                                                             std::uint64_t start,
                                                             std::uint64_t end) const {
  const std::uint64_t first = shifts_[record];
  if (first == 0) return {start, end};
  const std::uint64_t last = first + source_->records[record].length;
  return {std::clamp(start, first, last) - first, std::clamp(end, first, last) - first};
}

void unrolled_rings::roll_up(std::vector<segment>& segments) const {
  for (segment& each : segments)
    std::tie(each.start, each.end) = clip(each.record, each.start, each.end);
  std::erase_if(segments, [](const segment& each) { return each.length() == 0; });
  if (segments.size() < 2 || shifts_[segments.front().record] == 0) return;
  const record& own = source_->records[segments.front().record];
  segment next = segments.front();
  next.start += own.length;
  next.end += own.length;
  if (!segments.back().runs_into(next)) return;
  extend(segments, next);
  segments.erase(segments.begin());
}

void decode_with_rings(const model& hmm, const genome& source, const segment_sink& sink,
                       const decoder& decode) {
  if (!has_rings(hmm, source)) return decode(source, sink);
  const unrolled_rings rings(source);
  std::vector<segment> held;
  const auto flush = [&] {
    rings.roll_up(held);
    if (!held.empty()) sink(held);
    held.clear();
  };
  const auto hold = [&](std::span<const segment> batch) {
    for (const segment& each : batch) {
      if (!held.empty() && held.front().record != each.record) flush();
      held.push_back(each);
    }
  };
  rings.read([&](const genome& lines) { decode(lines, hold); });
  flush();
}

void annotate_with_rings(const model& hmm, const genome& source, std::span<segment> segments,
                         const std::function<void(const genome&)>& annotate) {
  if (!has_rings(hmm, source)) return annotate(source);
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
