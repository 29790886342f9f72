#include "dnadice/hmm/islands/track_filler.hpp"

#include <algorithm>
#include <utility>

namespace dnadice::hmm {

track_filler::track_filler(const genome& source, std::size_t label, std::uint64_t bin,
                           segment_sink sink)
    : source_(source), label_(label), bin_(bin), joiner_(std::move(sink), bin) {}

void track_filler::add(const segment& next) {
  for (const contig& each : contigs_of(source_, next.record, next.start, next.end)) {
    const contig part = each.within(next.start, next.end);
    fill_to(&each - source_.contigs.data(), part.start);
    put({next.record, part.start, part.start + part.length, next.label,
         next.mass * static_cast<double>(part.length) / static_cast<double>(next.length())});
  }
}

void track_filler::finish() {
  fill_to(source_.contigs.size(), 0);
  joiner_.add(held_);
  joiner_.finish();
}

void track_filler::fill_to(std::size_t chain, std::uint64_t position) {
  for (; chain_ < source_.contigs.size(); ++chain_, done_ = 0) {
    const contig& own = source_.contigs[chain_];
    const std::uint64_t end = chain_ == chain ? position : own.start + own.length;
    while (own.start + done_ < end) {
      const std::uint64_t start = own.start + done_;
      const std::uint64_t rest = bin_ == 0 ? UINT64_MAX : bin_ - start % bin_;
      put({own.record, start, start + std::min(end - start, rest), label_});
    }
    if (chain_ == chain) return;
  }
}

void track_filler::put(const segment& next) {
  constexpr std::size_t batch = 1 << 14;
  if (held_.size() == batch) {
    joiner_.add(held_);
    held_.clear();
  }
  extend(held_, next, bin_);
  done_ += next.length();
}

}  // namespace dnadice::hmm
