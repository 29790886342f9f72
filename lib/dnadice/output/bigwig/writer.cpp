#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <utility>

#include "dnadice/output/bigwig.hpp"
#include "dnadice/output/bigwig/binary.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::output {
namespace bigwig {

struct value_summary {
  std::uint64_t bases = 0;
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  double sum = 0;
  double sum_of_squares = 0;

  void add(const value_summary& more) {
    *this = {bases + more.bases, std::min(least, more.least), std::max(most, more.most),
             sum + more.sum, sum_of_squares + more.sum_of_squares};
  }
};

/// The values themselves if `reduction` is 0, and otherwise their summaries in windows that long.
class zoom_level {
 public:
  explicit zoom_level(std::uint32_t reduction) : reduction(reduction) {}

  void add_item(interval at, const auto&... numbers) {
    if (in_block_ == indexed_blocks::items_per_block || at.chromosome != covered_.chromosome)
      close_block();
    if (in_block_++ == 0) covered_ = at;
    covered_.end = at.end;
    put(bytes_, numbers...);
    ++items;
  }

  void close_block() {
    if (in_block_ == 0) return;
    constexpr std::uint8_t bed_graph = 1;
    std::string header;
    if (reduction == 0)
      put(header, covered_, std::uint64_t{0}, bed_graph, std::uint8_t{0}, in_block_);
    blocks.add(covered_, header + bytes_);
    bytes_.clear();
    in_block_ = 0;
  }

  std::uint32_t reduction;
  indexed_blocks blocks;
  std::uint64_t items = 0;
  interval window = {};  ///< What the summary under way covers so far.
  value_summary summary = {};

 private:
  std::string bytes_;
  interval covered_ = {};
  std::uint16_t in_block_ = 0;
};

}  // namespace bigwig

using bigwig::indexed_blocks;
using bigwig::interval;
using bigwig::put;
using bigwig::value_summary;
using bigwig::zoom_level;

class bigwig_writer::track {
 public:
  track(output_file& out, std::uint64_t bin) : out_(out) {
    constexpr std::size_t most_zoom_levels = 10;
    levels_.emplace_back(0);
    for (std::uint64_t reduction = 16 * std::min<std::uint64_t>(bin, UINT32_MAX);
         reduction <= INT32_MAX && levels_.size() <= most_zoom_levels; reduction *= 4)
      levels_.emplace_back(reduction);
  }

  void add(const record& own, std::uint64_t start, std::uint64_t end, float value) {
    if (chromosomes_.empty() || chromosomes_.back().name != own.name) {
      const std::uint64_t size = own.start + own.length + own.remaining;
      if (size > UINT32_MAX)
        throw error("bigWig holds records of up to {} bases, and {} is longer", UINT32_MAX,
                    own.name);
      chromosomes_.push_back({own.name, static_cast<std::uint32_t>(size)});
    }
    const interval at{static_cast<std::uint32_t>(chromosomes_.size() - 1),
                      static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(end)};
    levels_[0].add_item(at, at.start, at.end, value);
    const auto bases = static_cast<double>(end - start);
    const value_summary one{end - start, value, value, bases * value, bases * value * value};
    total_.add(one);
    summarise(1, at, one);
  }

  void finish() {
    for (std::size_t k = 0; k < levels_.size(); ++k) {
      close_window(k);
      levels_[k].close_block();
    }
    // A level that joins nothing is of no use.
    while (levels_.size() > 2 && levels_.back().items == levels_[levels_.size() - 2].items)
      levels_.pop_back();

    const std::uint64_t summary_at = 64 + 24 * (levels_.size() - 1);
    const std::uint64_t names_at = summary_at + sizeof total_;
    const std::string names = bigwig::chromosome_tree(chromosomes_, names_at);
    std::string header;
    std::vector<std::pair<std::string, std::string>> counts_and_indices;
    for (std::uint64_t at = names_at + names.size(); const zoom_level& level : levels_) {
      auto& [count, index] = counts_and_indices.emplace_back();
      level.reduction == 0 ? put(count, level.blocks.count())
                           : put(count, static_cast<std::uint32_t>(level.items));
      index = level.blocks.index(at + count.size());
      const std::uint64_t index_at = at + count.size() + level.blocks.data_size();
      if (level.reduction == 0) {
        constexpr std::uint16_t version = 4;
        constexpr std::uint32_t largest_block = 32 * indexed_blocks::items_per_block;
        put(header, magic, version, static_cast<std::uint16_t>(levels_.size() - 1), names_at, at,
            index_at, std::uint32_t{0}, std::uint64_t{0}, summary_at, largest_block,
            std::uint64_t{0});
      } else {
        put(header, level.reduction, std::uint32_t{0}, at, index_at);
      }
      at = index_at + index.size();
    }
    put(header, total_.bases > 0 ? total_ : value_summary{0, 0, 0});
    out_.write(header + names);
    for (std::size_t k = 0; k < levels_.size(); ++k) {
      out_.write(counts_and_indices[k].first);
      levels_[k].blocks.write_data(out_);
      out_.write(counts_and_indices[k].second);
    }
    std::string trailer;
    put(trailer, magic);
    out_.write(trailer);
  }

 private:
  static constexpr std::uint32_t magic = 0x888FFC26;

  void summarise(std::size_t k, interval at, const value_summary& more) {
    if (k == levels_.size()) return;
    zoom_level& level = levels_[k];
    if (at.chromosome != level.window.chromosome ||
        at.start / level.reduction != level.window.start / level.reduction)
      close_window(k);
    if (level.summary.bases == 0) level.window = at;
    level.window.end = at.end;
    level.summary.add(more);
  }

  /// Each window lies within one of the next level.
  void close_window(std::size_t k) {
    zoom_level& level = levels_[k];
    const value_summary done = std::exchange(level.summary, {});
    if (done.bases == 0) return;
    level.add_item(level.window, level.window, static_cast<std::uint32_t>(done.bases),
                   static_cast<float>(done.least), static_cast<float>(done.most),
                   static_cast<float>(done.sum), static_cast<float>(done.sum_of_squares));
    summarise(k + 1, level.window, done);
  }

  output_file& out_;
  std::vector<bigwig::chromosome> chromosomes_;
  std::vector<zoom_level> levels_;
  value_summary total_;
};

bool names_bigwig(std::string_view path) {
  std::string ending = std::filesystem::path(path).extension();
  for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return ending == ".bw" || ending == ".bigwig";
}

bigwig_writer::bigwig_writer(output_file& out, std::uint64_t bin)
    : track_(std::make_unique<track>(out, bin)) {}

bigwig_writer::~bigwig_writer() = default;

void bigwig_writer::add(const record& own, std::uint64_t start, std::uint64_t end, double value) {
  track_->add(own, start, end, static_cast<float>(value));
}

void bigwig_writer::finish() { track_->finish(); }

}  // namespace dnadice::output
