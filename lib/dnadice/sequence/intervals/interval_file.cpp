#include "dnadice/sequence/intervals/interval_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <optional>
#include <set>

#include "dnadice/sequence/formats/text_lines.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/numbers.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {
namespace {

/// The first cells of a line. Those that it lacks are empty.
using line_cells = std::array<std::string_view, 20>;

/// Which cells of a line hold what.
struct interval_columns {
  std::size_t name = 0;
  std::size_t start = 1;
  std::size_t end = 2;
  std::size_t label = 3;
  bool features = false;  ///< GFF3 or GTF, which count from 1.
};

constexpr interval_columns feature_columns{0, 3, 4, 2, true};

bool is_quoted(std::string_view cell) {
  return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
}

/// Tabs part the cells, so that a label may hold spaces and an empty cell shifts no other. Spaces
/// also part the first `loose` cells, and all of a line without tabs.
line_cells split_cells(std::string_view line, std::size_t loose,
                       std::size_t count = std::tuple_size_v<line_cells>) {
  const bool has_tabs = trimmed(line).find('\t') != std::string_view::npos;
  line_cells cells;
  bool after_tab = true;
  for (std::size_t index = 0; index < count && !line.empty(); ++index) {
    line = trimmed(line, has_tabs ? " " : " \t");
    const bool to_tab = has_tabs && after_tab && index >= loose;
    const std::size_t size =
        std::min(to_tab ? line.find('\t') : line.find_first_of(" \t"), line.size());
    cells[index] = trimmed(line.substr(0, size));
    line = trimmed(line.substr(size), " ");
    after_tab = line.starts_with('\t');
    if (after_tab) line.remove_prefix(1);
  }
  // R quotes text. A quoted start before a bare end is a chromosome after R's row name.
  const bool row_name = is_quoted(cells[1]) && !is_quoted(cells[2]);
  for (std::string_view& cell : cells) {
    if (is_quoted(cell) && !row_name) cell = cell.substr(1, cell.size() - 2);
  }
  return cells;
}

std::optional<std::uint64_t> coordinate(std::string_view cell) { return parse_length(cell); }

bool fits(const line_cells& cells, const interval_columns& columns) {
  return !cells[columns.name].empty() && coordinate(cells[columns.start]) &&
         coordinate(cells[columns.end]);
}

line_cells cells_of(std::string_view line, const interval_columns& columns) {
  const std::size_t count = std::max({columns.name, columns.start, columns.end, columns.label}) + 1;
  const line_cells by_tabs = split_cells(line, 0, count);
  // In "1 200", the space may part thousands.
  const auto is_number = [](std::string_view cell) {
    return is_digits(cell) || without_thousands_marks(cell, " ");
  };
  if (fits(by_tabs, columns) ||
      (is_number(by_tabs[columns.start]) && is_number(by_tabs[columns.end])))
    return by_tabs;
  return split_cells(line, columns.end + 1, count);
}

/// From a heading with the names of UCSC's Table Browser, whose tables all count from 0.
std::optional<interval_columns> columns_named(std::string_view heading) {
  static constexpr std::array<std::string_view, 4> schemas[] = {
      {"chrom", "chromStart", "chromEnd", "name"},
      {"chrom", "txStart", "txEnd", "name"},
      {"genoName", "genoStart", "genoEnd", "repName"},
      {"tName", "tStart", "tEnd", "qName"}};
  line_cells cells = split_cells(trimmed(heading, "# \t"), SIZE_MAX);
  // Joined tables are headed "hg38.knownGene.chrom".
  for (std::string_view& cell : cells) cell.remove_prefix(cell.rfind('.') + 1);
  cells.back() = {};
  const auto place = [&](std::string_view name) -> std::size_t {
    return std::find(cells.begin(), cells.end() - 1, name) - cells.begin();
  };
  for (const auto& [name, start, end, label] : schemas) {
    interval_columns columns{place(name), place(start), place(end), place(label)};
    if (std::max({columns.name, columns.start, columns.end}) == cells.size() - 1) continue;
    if (columns.label == cells.size() - 1) columns.label = std::min(columns.end + 1, columns.label);
    return columns;
  }
  return std::nullopt;
}

/// From the first line of a file without a heading. UCSC's downloads begin with a column `bin`.
interval_columns columns_shown(std::string_view line) {
  const line_cells cells = split_cells(line, 0);
  const auto is_strand = [&](std::size_t index) {
    return cells[index] == "+" || cells[index] == "-";
  };
  const bool has_bin = is_digits(cells[0]);
  constexpr interval_columns repeats{5, 6, 7, 10};
  if (has_bin && is_digits(cells[4]) && !coordinate(cells[5]) && is_strand(9) &&
      fits(cells, repeats))
    return repeats;
  if (fits(cells_of(line, {}), {})) return {};
  for (const std::size_t first : {0, 1}) {
    const interval_columns genes{first + 1, first + 3, first + 4, first};
    if (is_strand(first + 2) && fits(cells, genes)) return genes;
  }
  const bool has_strand = cells[6].size() == 1 || split_cells(line, SIZE_MAX)[6].size() == 1;
  if (has_strand && fits(cells_of(line, feature_columns), feature_columns) && !coordinate(cells[2]))
    return feature_columns;
  constexpr interval_columns binned{1, 2, 3, 4};
  if (has_bin && cells[1].size() > 2 &&
      std::isalpha(static_cast<unsigned char>(cells[1].front())) != 0 && fits(cells, binned))
    return binned;
  return {};
}

/// Says why a line is no interval.
std::string not_an_interval(std::string_view line, const interval_columns& columns, bool first) {
  const line_cells cells = cells_of(line, columns);
  const bool has_start = coordinate(cells[columns.start]).has_value();
  std::string shown(line.substr(0, 60));
  std::ranges::replace_if(
      shown, [](unsigned char each) { return each < ' ' && each != '\t'; }, '?');
  if (has_start != coordinate(cells[columns.end]).has_value())
    return fmt::format("the {} is not a whole number in '{}'", has_start ? "end" : "start", shown);
  if (!first) return fmt::format("expected an interval like those before, not '{}'", shown);
  return fmt::format(
      "expected BED (name, start and end), GFF3, GTF or a UCSC table, not '{}'{}", shown,
      has_start ? "" : "; if it counts from 0, as BED does, start a heading with '#'");
}

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* const digits = text.data() + at + 1;
    const bool escaped = text[at] == '%' && at + 2 < text.size() &&
                         std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += escaped ? static_cast<char>(byte) : text[at];
    if (escaped) at += 2;
  }
  return plain;
}

/// NCBI and Ensembl begin each record with such a feature, which would select all of it.
bool stands_for_record(const region& feature) {
  constexpr std::array<std::string_view, 8> types{"region",  "chromosome",    "contig",
                                                  "source",  "scaffold",      "supercontig",
                                                  "plasmid", "databank_entry"};
  return feature.start == 0 && std::ranges::count(types, feature.label) > 0;
}

std::set<std::string> types_of(const std::vector<region>& features) {
  std::set<std::string> types;
  for (const region& each : features) types.insert(each.label);
  return types;
}

void choose_features(std::vector<region>& features, const std::vector<std::string>& wanted,
                     const std::string& source) {
  const std::set<std::string> present = types_of(features);
  if (!wanted.empty()) {
    for (const std::string& type : wanted) {
      if (present.contains(type)) continue;
      throw error("{}: no feature has the type '{}'; there are {}", source, type,
                  fmt::join(present, ", "));
    }
    std::erase_if(features,
                  [&](const region& each) { return std::ranges::count(wanted, each.label) == 0; });
  } else if (present.size() > 1) {
    const std::size_t whole = std::ranges::all_of(features, stands_for_record)
                                  ? 0
                                  : std::erase_if(features, stands_for_record);
    report_note(fmt::format("{}: using the features of type {}{}", source,
                            fmt::join(types_of(features), ", "),
                            whole > 0 ? ", but not those that stand for a whole record" : ""));
  }
}

}  // namespace

std::vector<region> read_intervals(const block_source& blocks, const std::string& source,
                                   const std::vector<std::string>& feature_types) {
  std::vector<region> regions;
  const auto file = std::make_shared<const std::string>(source);
  std::optional<interval_columns> columns;
  line_reader lines(blocks, source, 16 << 20);
  for (std::string_view line; lines.next(line);) {
    std::string_view words = line;
    const std::string_view first = take_word(words);
    if (columns && columns->features && (first == "##FASTA" || first.starts_with('>'))) break;
    if (regions.empty() && first.starts_with("##gff")) columns = feature_columns;
    if (first.starts_with("##fileformat=VCF") || first == "@HD" || first == "@SQ") {
      throw error("{}:{}: this looks like {}, which counts from 1; convert it to BED", source,
                  lines.number(), first.starts_with('@') ? "SAM or Picard's interval list" : "VCF");
    }
    if (const auto named = regions.empty() ? columns_named(line) : std::nullopt) {
      columns = named;
      continue;
    }
    if (first.empty() || first.starts_with('#')) continue;
    if ((first == "track" || first == "browser") && !coordinate(take_word(words))) continue;
    if (!columns) columns = columns_shown(line);
    const line_cells cells = cells_of(line, *columns);
    const std::string_view name = cells[columns->name];
    const auto start = coordinate(cells[columns->start]);
    const auto end = coordinate(cells[columns->end]);
    if (!start || !end || name.empty() ||
        std::ranges::any_of(name, [](unsigned char each) { return each < ' '; })) {
      throw error("{}:{}: {}", source, lines.number(),
                  not_an_interval(line, *columns, regions.empty()));
    }
    if (*end < *start) {
      throw error("{}:{}: the end, {}, is before the start, {}", source, lines.number(), *end,
                  *start);
    }
    if (columns->features && *start == 0)
      throw error("{}:{}: the start is 0, but GFF3 and GTF count from 1", source, lines.number());
    regions.push_back({columns->features ? percent_decoded(name) : std::string(name),
                       *start - (columns->features ? 1 : 0),
                       *end,
                       std::string(cells[columns->label]),
                       lines.number(),
                       {},
                       file});
  }
  if (columns && columns->features) choose_features(regions, feature_types, source);
  return regions;
}

std::vector<region> read_intervals(const std::string& path,
                                   const std::vector<std::string>& feature_types) {
  input_file file(path);
  return read_intervals([&] { return file.next(); }, file.name(), feature_types);
}

}  // namespace dnadice
