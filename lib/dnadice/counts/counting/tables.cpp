#include <algorithm>
#include <utility>

#include "dnadice/counts/counting/word_counter.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts {
namespace {

using count_list = std::vector<std::uint64_t>;

/// Rows of an alignment, which may come in different batches.
class aligned_rows {
 public:
  void add(const genome& batch, std::size_t record) {
    const std::string& name = batch.records[record].name;
    if (rows_.size() == most_letters) {
      throw error(remedy{"region", "chooses some"},
                  "record {}: columns are counted in at most {} records, or in groups of them",
                  name, most_letters);
    }
    names_.push_back(name);
    rows_.push_back(aligned_letters(batch, record));
    if (rows_.back().size() != columns()) {
      throw error(
          "records {} and {} are not aligned: they have {} and {} columns; align them first",
          names_[0], name, columns(), rows_.back().size());
    }
  }

  const std::vector<std::string>& names() const { return names_; }
  std::size_t size() const { return rows_.size(); }
  std::size_t columns() const { return rows_[0].size(); }

  /// Adds every `step`th of the columns [start, end), if it has a base in every row.
  void add_columns(std::size_t start, std::size_t end, std::size_t step, count_list& counts) const {
    constexpr std::size_t block = 4096;
    counts.resize(std::size_t{1} << (2 * size()));
    for (; start < end; start += block) {
      // A column with anything but a base gets the top bit.
      std::uint32_t words[block];
      const std::size_t width = std::min(block, end - start);
      std::fill_n(words, width, 0);
      for (const std::string& row : rows_) {
        for (std::size_t k = 0; k < width; ++k) {
          const char c = row[start + k];
          const bool base = (c == 'A') | (c == 'C') | (c == 'G') | (c == 'T');
          words[k] = (words[k] & 1U << 31) | (base ? 0 : 1U << 31) | words[k] << 2 |
                     ((c >> 1 ^ c >> 2) & 3);
        }
      }
      for (std::size_t k = (step - start % step) % step; k < width; k += step) {
        if (words[k] < counts.size()) ++counts[words[k]];
      }
    }
  }

 private:
  std::vector<std::string> names_;
  std::vector<std::string> rows_;
};

void for_each_alignment(const genome_stream& input, std::size_t group,
                        const std::function<void(const aligned_rows&)>& visit) {
  aligned_rows rows;
  std::size_t records = 0;
  input([&](const genome& batch) {
    for (std::size_t record = 0; record < batch.records.size(); ++record, ++records) {
      rows.add(batch, record);
      if (rows.size() == group) visit(std::exchange(rows, {}));
    }
  });
  if (records < 2) throw error("columns need an alignment of two or more records, not {}", records);
  if (group > 0 && rows.size() > 0)
    throw error("the {} records do not come in groups of {}", records, group);
  if (group == 0) visit(rows);
}

/// Calls `visit(start, end)` for the windows of a stretch, or once for all of it.
void for_each_window(std::uint64_t start, std::uint64_t length, std::uint64_t window,
                     const auto& visit) {
  if (window == 0) return visit(start, start + length);
  for (std::uint64_t done = 0; done < length; done += window)
    visit(start + done, start + std::min(done + window, length));
}

}  // namespace

total_counts count_all(const genome_stream& input, const tally& what) {
  count_list counts;
  if (what.of == tally::unit::columns) {
    std::vector<std::string> records;
    for_each_alignment(input, what.group, [&](const aligned_rows& rows) {
      if (records.empty()) records = rows.names();
      rows.add_columns(0, rows.columns(), what.step, counts);
    });
    return {std::move(counts), std::move(records)};
  }
  word_counter words(what);
  input([&](const genome& batch) { words.add(batch); });
  counts.resize(std::size_t{1} << (2 * words.letters()));
  words.take(counts);
  return {std::move(counts), {}};
}

void count_parts(const genome_stream& input, const tally& what, std::uint64_t window,
                 const std::function<void(const counted_part&)>& visit) {
  count_list counts;
  if (what.of == tally::unit::columns) {
    return for_each_alignment(input, what.group, [&](const aligned_rows& rows) {
      for_each_window(0, rows.columns(), window, [&](std::uint64_t start, std::uint64_t end) {
        counts.clear();
        rows.add_columns(start, end, what.step, counts);
        visit({rows.names()[0], start, end, counts});
      });
    });
  }
  word_counter words(what);
  counts.resize(std::size_t{1} << (2 * words.letters()));
  input([&](const genome& batch) {
    for (std::size_t index = 0; index < batch.records.size(); ++index) {
      const record& each = batch.records[index];
      for_each_window(each.start, each.length, window, [&](std::uint64_t start, std::uint64_t end) {
        if (window > 0 && contigs_of(batch, index, start, end).empty()) return;
        if (start < end) words.add(batch, index, start, end);
        words.take(counts);
        visit({each.name, start, end, counts});
      });
    }
  });
}

table count_table(const genome_stream& input, const tally& what, const std::string& source) {
  const auto [counts, records] = count_all(input, what);
  const std::size_t letters = word_length(counts.size());
  const bool list = what.of == tally::unit::words;
  table result{.source = source, .columns = list ? 1U : 4U, .records = records};
  result.column_names = list ? std::vector<std::string>{"count"} : all_words(1);
  for (std::size_t row = 0; row < counts.size() / result.columns; ++row) {
    if (list && what.omits_unseen && counts[row] == 0 && row > 0) continue;
    result.row_names.push_back(word_at(row, letters - !list));
    std::copy_n(&counts[row * result.columns], result.columns, std::back_inserter(result.cells));
  }
  result.rows = result.row_names.size();
  return result;
}

}  // namespace dnadice::counts
