#include "dnadice/dice/units.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "dnadice/counts/counting/word_counter.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::dice {
namespace {

/// A letter that is ambiguous, or whose context is so or reaches before the start of its contig.
struct irregular_letter {
  std::uint64_t index;
  std::uint32_t symbol;
};

/// One for each packed word of a context and a letter.
std::vector<symbol> plain_symbols(std::size_t order) {
  std::vector<symbol> symbols(std::size_t{4} << (2 * order));
  for (std::size_t word = 0; word < symbols.size(); ++word) {
    for (std::size_t at = 0; at <= order; ++at)
      symbols[word].sets = symbols[word].sets << 4 | 1U << (word >> (2 * at) & 3);
  }
  return symbols;
}

/// In order. Adds their symbols.
std::vector<irregular_letter> irregular_letters(const genome& source, std::size_t order,
                                                std::vector<symbol>& symbols) {
  const std::uint32_t unknown = (16U << (4 * order)) - 1;
  std::unordered_map<std::uint32_t, std::uint32_t> numbers;
  std::vector<irregular_letter> letters;
  for (const contig& chain : source.contigs) {
    auto ambiguous = ambiguous_in(source, chain.first, chain.length);
    std::uint32_t sets = unknown;
    std::uint64_t regular_from = chain.first + order;
    for (std::uint64_t index = chain.first; index < chain.first + chain.length; ++index) {
      if (index >= regular_from && ambiguous.empty()) break;
      if (index >= regular_from)
        index = std::max<std::uint64_t>(index + order, ambiguous[0].index) - order;
      const bool plain = ambiguous.empty() || ambiguous[0].index != index;
      sets = (sets << 4 | (plain ? 1U << source.bases[index] : ambiguous[0].bases)) & unknown;
      if (!plain) {
        regular_from = index + order + 1;
        ambiguous = ambiguous.subspan(1);
      }
      if (index >= regular_from) continue;
      const auto [known, fresh] = numbers.try_emplace(sets, symbols.size());
      if (fresh) symbols.push_back({sets});
      letters.push_back({index, known->second});
    }
  }
  if (symbols.size() > occurrences::most_symbols)
    throw error("the sequence has too many kinds of ambiguous words for dice of order {}", order);
  return letters;
}

std::vector<unit_batch> cut_into_batches(const genome& source, std::uint64_t window,
                                         std::size_t symbols) {
  // Enough work to outweigh a batch's own table of expected counts.
  const std::uint64_t least_work = std::max<std::uint64_t>(1 << 14, 1024 * symbols);
  std::vector<unit_batch> batches;
  std::uint64_t work = least_work;
  unit last{SIZE_MAX, 0, 0};
  for (const contig& chain : source.contigs) {
    const record& whole = source.records[chain.record];
    for (std::uint64_t at = chain.start; at < chain.start + chain.length; at = last.end) {
      if (last.record == chain.record && at < last.end) continue;
      const std::uint64_t start = at - (at - whole.start) % window;
      last = {chain.record, start, start + std::min(window, whole.start + whole.length - start)};
      if (work >= least_work) batches.emplace_back();
      const std::uint64_t letters = last.end - last.start;
      work = (work >= least_work ? 0 : work) + std::min<std::uint64_t>(letters, symbols) +
             letters / occurrences::most;
      batches.back().units.push_back(last);
    }
  }
  return batches;
}

auto meaning_of(const constrained_span& span) {
  return std::tie(span.constraint, span.alternatives, span.violation);
}

void add_to_list(std::vector<occurrences>& list, std::uint32_t symbol, std::uint64_t count) {
  for (; count > 0; count -= list.back().count)
    list.push_back(
        {static_cast<std::uint32_t>(std::min<std::uint64_t>(count, occurrences::most)), symbol});
}

class unit_counter {
 public:
  unit_counter(const genome& source, std::size_t order, std::span<const irregular_letter> irregular,
               std::span<const constrained_span> constraints,
               std::span<const constrained_span> labels)
      : source_(source),
        order_(order),
        irregular_(irregular),
        constraints_(constraints),
        labels_(labels),
        words_({counts::tally::unit::words, order + 1}) {}

  void count(unit_batch& batch) {
    std::uint64_t letters = 0;
    for (const unit& each : batch.units) letters += each.end - each.start;
    const std::size_t words = words_.by_packed_word().size();
    if (2 * letters >= words * batch.units.size()) batch.rows += words;
    batch.table.resize((batch.units.size() + -batch.units.size() % (2 * unit_batch::group)) *
                       batch.rows);
    for (const unit& each : batch.units) {
      for (const contig& chain : contigs_of(source_, each.record, each.start, each.end)) {
        const contig piece = chain.within(each.start, each.end);
        const auto first =
            std::ranges::lower_bound(irregular_, piece.first, {}, &irregular_letter::index);
        for (auto at = first; at != irregular_.end() && at->index < piece.first + piece.length;
             ++at)
          batch.list.push_back({1, at->symbol});
      }
      add_plain_words(each, batch);
      if (!constraints_.empty()) add_labels(each, batch.list);
      batch.list_ends.push_back(batch.list.size());
    }
    batch.list.shrink_to_fit();
  }

 private:
  void add_labels(const unit& each, std::vector<occurrences>& list) {
    std::map<std::size_t, std::uint64_t> firm;
    const auto symbol_of = [&](std::size_t label) {
      return words_.by_packed_word().size() + label;
    };
    const auto end_of = [](const constrained_span& span) { return span.first + span.length; };
    for (const contig& chain : contigs_of(source_, each.record, each.start, each.end)) {
      const contig piece = chain.within(each.start, each.end);
      const std::uint64_t end = piece.first + piece.length;
      for (auto at = std::ranges::upper_bound(constraints_, piece.first, {}, end_of);
           at != constraints_.end() && at->first < end; ++at) {
        const std::uint64_t letters = std::min(end_of(*at), end) - std::max(at->first, piece.first);
        const std::size_t label =
            std::ranges::lower_bound(labels_, meaning_of(*at), {}, meaning_of) - labels_.begin();
        if (at->violation > 0) {
          add_to_list(list, symbol_of(label), letters);
        } else {
          firm[label] += letters;
        }
      }
    }
    const auto votes = [](const auto& label) { return label.second; };
    if (!firm.empty())
      add_to_list(list, symbol_of(std::ranges::max_element(firm, {}, votes)->first), 1);
  }

  /// The context of a unit's first letters lies before it.
  void add_plain_words(const unit& each, unit_batch& batch) {
    const std::uint64_t start = each.start - std::min<std::uint64_t>(each.start, order_);
    words_.add(source_, each.record, start, each.end);
    const std::span<std::uint64_t> found = words_.by_packed_word();
    std::uint16_t* const column = &batch.table[batch.at(batch.list_ends.size(), 0)];
    column[0] = 1;
    const auto take = [&](std::uint32_t word) {
      std::uint64_t left = std::exchange(found[word], 0);
      if (batch.rows > 1 && left <= UINT16_MAX)
        column[(word + 1) * unit_batch::group] += std::exchange(left, 0);
      add_to_list(batch.list, word, left);
    };
    if (each.end - start >= found.size()) {
      for (std::uint32_t word = 0; word < found.size(); ++word) take(word);
      return;
    }
    for (const contig& chain : contigs_of(source_, each.record, start, each.end)) {
      const contig piece = chain.within(start, each.end);
      for (std::uint64_t k = 0; k < piece.length; ++k)
        take(source_.bases.window(piece.first + k) & (found.size() - 1));
    }
  }

  const genome& source_;
  std::size_t order_;
  std::span<const irregular_letter> irregular_;
  std::span<const constrained_span> constraints_;
  std::span<const constrained_span> labels_;
  counts::word_counter words_;
};

}  // namespace

counted_units::counted_units(const genome& sequences, std::uint64_t window, std::size_t order,
                             std::span<const constrained_span> constraints)
    : source(&sequences), symbols(plain_symbols(order)) {
  batches = cut_into_batches(sequences, window, symbols.size());
  for (const constrained_span& span : constraints) {
    const auto at = std::ranges::lower_bound(labels, meaning_of(span), {}, meaning_of);
    if (at == labels.end() || meaning_of(*at) != meaning_of(span)) labels.insert(at, span);
  }
  if (labels.size() > UINT16_MAX) throw error("the labels overlap in too many ways for dice");
  for (std::size_t label = 1; label <= labels.size(); ++label)
    symbols.push_back({.constraint = static_cast<std::uint16_t>(label)});
  const std::vector<irregular_letter> irregular = irregular_letters(sequences, order, symbols);
  parallel_for(batches.size(), [&](std::size_t index) {
    unit_counter(sequences, order, irregular, constraints, labels).count(batches[index]);
  });
}

}  // namespace dnadice::dice
