#include "dnadice/hmm/model/motif_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <optional>

#include "dnadice/support/input_file.hpp"
#include "dnadice/support/numbers.hpp"

namespace dnadice::hmm {
namespace {

using matrix = std::vector<std::vector<double>>;

/// One motif as its file has it.
struct motif_entry {
  std::uint64_t line;
  std::vector<std::string> names = {};
  /// JASPAR has a row of counts for each letter, and MEME one of shares for each position.
  matrix rows = {};
  std::string letters = {};  ///< Of JASPAR's rows, where they are given.
  bool is_meme = false;
  std::optional<double> width = {};
  double sites = 20;  ///< MEME's default.
};

std::vector<std::string> motif_words(std::string_view line) {
  std::string plain(line);
  std::ranges::replace_if(
      plain, [](char c) { return std::string_view("[]|=").find(c) != std::string_view::npos; },
      ' ');
  std::vector<std::string> words;
  for (std::string_view rest = trimmed(plain); !rest.empty(); rest = trimmed(rest))
    words.emplace_back(take_word(rest));
  return words;
}

class motif_parser {
 public:
  explicit motif_parser(const std::string& path) : path_(path) {
    for_each_line(path, [&](std::string_view line, std::uint64_t number) {
      line_ = number;
      const std::vector<std::string> words = motif_words(line);
      if (words.empty() || words[0][0] == '#') return;
      is_meme_ = is_meme_ || words[0] == "MEME" || words[0] == "MOTIF";
      is_meme_ ? read_meme(words) : read_jaspar(words);
    });
  }

  std::vector<motif_entry> entries;

 private:
  double count(const std::string& word) const {
    const std::optional<double> value = parse_double(word);
    if (!value || *value < 0) {
      throw error("{}:{}: expected a count or a share of a JASPAR or MEME motif, not '{}'", path_,
                  line_, word);
    }
    return *value;
  }

  void add_row(std::span<const std::string> words) {
    std::vector<double>& row = entries.back().rows.emplace_back();
    for (const std::string& word : words) row.push_back(count(word));
  }

  void read_jaspar(std::vector<std::string> words) {
    if (words[0][0] == '>') {
      words[0].erase(0, 1);
      std::erase(words, "");
      entries.push_back({line_, std::move(words)});
      return;
    }
    if (entries.empty()) entries.push_back({line_});
    const bool lettered = std::isalpha(static_cast<unsigned char>(words[0][0])) != 0 &&
                          words[0].find_first_not_of(':', 1) == std::string::npos;
    if (lettered) entries.back().letters += letter_of(bases_of(words[0][0]));
    add_row(std::span(words).subspan(lettered ? 1 : 0));
  }

  void read_meme(const std::vector<std::string>& words) {
    if (words[0] == "MOTIF")
      entries.push_back(
          {.line = line_, .names = {words.begin() + 1, words.end()}, .is_meme = true});
    if (in_matrix_ && parse_double(words[0])) return add_row(words);
    in_matrix_ = words[0] == "letter-probability" && !entries.empty();
    for (std::size_t k = 0; in_matrix_ && k + 1 < words.size(); ++k) {
      if (words[k] == "nsites") entries.back().sites = count(words[k + 1]);
      if (words[k] == "w") entries.back().width = count(words[k + 1]);
    }
  }

  const std::string& path_;
  std::uint64_t line_ = 0;
  bool is_meme_ = false;
  bool in_matrix_ = false;
};

/// A row of A, C, G and T for each position. Empty if the entry is no such matrix.
matrix counts_by_position(const motif_entry& entry) {
  const std::size_t width = entry.is_meme ? 4 : entry.rows.empty() ? 0 : entry.rows[0].size();
  if (std::ranges::any_of(entry.rows, [&](const auto& row) { return row.size() != width; }))
    return {};
  if (entry.is_meme) {
    matrix counts = entry.rows;
    for (std::vector<double>& row : counts) {
      for (double& share : row) share *= entry.sites;
    }
    return !entry.width || *entry.width == static_cast<double>(counts.size()) ? counts : matrix{};
  }
  const std::string letters = entry.letters.empty() ? "ACGT" : entry.letters;
  if (entry.rows.size() != 4 || !std::ranges::is_permutation(letters, std::string_view("ACGT")))
    return {};
  matrix counts(width);
  for (std::size_t k = 0; k < width; ++k) {
    for (const char base : std::string_view("ACGT"))
      counts[k].push_back(entry.rows[letters.find(base)][k]);
  }
  return counts;
}

}  // namespace

motif read_motif(const std::string& path, std::string_view name) {
  std::vector<motif_entry> entries = motif_parser(path).entries;
  const std::size_t all = entries.size();
  if (all == 0) throw error("{} holds no JASPAR or MEME motif", path);
  std::erase_if(entries, [&](const motif_entry& each) {
    return !name.empty() && std::ranges::count(each.names, name) == 0;
  });
  if (entries.size() != 1 && name.empty()) {
    throw error(R"({} holds {} motifs; choose one with {{ file = "...", name = "..." }})", path,
                all);
  }
  if (entries.size() != 1)
    throw error("{} holds {} motifs named '{}'; give an identifier", path, entries.size(), name);
  const matrix counts = counts_by_position(entries[0]);
  if (counts.empty()) {
    throw error("{}:{}: expected this motif to have A, C, G and T at each of its positions", path,
                entries[0].line);
  }
  // A JASPAR-like file of shares has no counts to weigh the added quarter against.
  const auto total = [](const std::vector<double>& row) {
    return std::accumulate(row.begin(), row.end(), 0.0);
  };
  const bool shares = !entries[0].is_meme && std::ranges::all_of(counts, [&](const auto& row) {
    return total(row) < 1.01;
  });
  const double added = shares ? 0.25 / entries[0].sites : 0.25;
  motif columns;
  for (const std::vector<double>& row : counts) {
    for (const double count : row)
      columns.rows.push_back((count + added) / (total(row) + 4 * added));
  }
  return columns;
}

}  // namespace dnadice::hmm
