#include "dnadice/model/letter_arrays.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "dnadice/hmm/posterior.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/model/island_kind.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice {
namespace {

/// An array with `width` entries for each letter, whose gaps are filled at once.
template <class Entry>
class letter_array {
 public:
  letter_array(const genome& source, std::span<Entry> entries, std::size_t width, Entry blank)
      : source_(source), entries_(entries), width_(width) {
    if (entries.size() != letter_count(source) * width)
      throw error("expected room for {} entries", letter_count(source) * width);
    for (std::uint64_t first = 0; const record& each : source.records) {
      firsts_.push_back(first);
      first += each.length;
    }
    Entry* done = entries.data();
    for (const contig& each : source.contigs) {
      std::fill(done, at(each.record, each.start), blank);
      done = at(each.record, each.start + each.length);
    }
    std::fill(done, entries.data() + entries.size(), blank);
  }

  Entry* at(std::size_t record, std::uint64_t coordinate) const {
    const std::uint64_t letter = firsts_[record] + coordinate - source_.records[record].start;
    return entries_.data() + letter * width_;
  }
  hmm::posterior_sink copying_rows() const {
    return [this](const contig& letters, std::span<const double> rows) {
      std::ranges::copy(rows, at(letters.record, letters.start));
    };
  }

 private:
  const genome& source_;
  std::span<Entry> entries_;
  std::size_t width_;
  std::vector<std::uint64_t> firsts_;
};

const hmm::model& hidden_states(const any_model& model) {
  if (model.kind() == "hmm") return *model.states();
  throw usage_error("a model of kind \"{}\" has no hidden state at each letter", model.kind());
}

}  // namespace

std::uint64_t letter_count(const genome& source) {
  std::uint64_t count = 0;
  for (const record& each : source.records) count += each.length;
  return count;
}

void paint_labels(const genome& source, std::span<const hmm::segment> segments,
                  std::span<std::int32_t> labels) {
  const letter_array<std::int32_t> array(source, labels, 1, -1);
  std::ranges::fill(labels, -1);
  for (const hmm::segment& each : segments) {
    const record& own = source.records[each.record];
    const std::uint64_t end = std::min(each.end, own.start + own.length);
    std::fill_n(array.at(each.record, each.start), end - each.start, each.label);
    std::fill_n(array.at(each.record, own.start), each.end - end, each.label);  // Of a ring.
  }
}

void paint_states(const any_model& model, const genome& source, std::span<std::int32_t> states) {
  const letter_array<std::int32_t> array(source, states, 1, -1);
  std::vector<std::uint16_t> path(source.bases.size() + source.symbols.size());
  hmm::viterbi_states(hidden_states(model), source, path);
  for (const contig& each : source.contigs)
    std::copy_n(&path[each.first], each.length, array.at(each.record, each.start));
}

void label_posteriors(const any_model& model, const genome& source, std::span<double> rows) {
  const std::size_t count = model.labels().size();
  const letter_array<double> array(source, rows, count, NAN);
  if (model.kind() == "hmm" && !island_kind::fits(*model.states()))
    return hmm::label_posteriors(*model.states(), source, array.copying_rows());
  std::vector<std::size_t> labels(count);
  std::iota(labels.begin(), labels.end(), 0);
  model.binned_posteriors(source, labels, 1, [&](std::span<const hmm::segment> bins) {
    for (const hmm::segment& bin : bins)
      array.at(bin.record, bin.start)[bin.label] = bin.mean_posterior();
  });
}

void state_posteriors(const any_model& model, const genome& source, std::span<double> rows) {
  const hmm::model& chain = hidden_states(model);
  hmm::state_posteriors(chain, source,
                        letter_array<double>(source, rows, chain.size(), NAN).copying_rows());
}

}  // namespace dnadice
