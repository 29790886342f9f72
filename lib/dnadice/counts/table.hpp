#pragma once

#include <functional>

#include "dnadice/counts/exact/rational.hpp"

namespace dnadice::counts {

/// What a file's own contents may leave open.
struct table_layout {
  std::optional<bool> header = {};     ///< Whether the first row names the columns.
  std::optional<bool> row_names = {};  ///< Whether the first column names the rows.
  std::optional<bool> totals = {};     ///< Whether what adds up, or is called a total, is left out.
};

/// Numbers in rows and columns, exactly as given: counts, samples or a covariance matrix.
struct table {
  std::string source;  ///< For messages: such as the file.
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<std::string> row_names = {};     ///< Empty if the rows have none.
  std::vector<std::string> column_names = {};  ///< Empty if the columns have none.
  rational_vector cells = {};                  ///< Row by row.
  std::vector<std::size_t> lines = {};         ///< Of each row in its file, if it had one.
  /// Whether each row is a record or a window, as `dnadice count` can write them.
  bool by_record = false;
  /// Why the cells cannot be taken as counts, if "1.234" may stand for 1234.
  std::string doubt = {};
  /// Whether the things counted share letters, and so are not independent draws.
  bool overlaps = false;
  std::vector<std::string> records = {};  ///< The aligned records whose columns were counted.

  // A file may have several readings, among which the model chooses; see `choose_reading`.
  std::vector<table> other_readings = {};
  table_layout layout = {};
  bool has_numeric_names = false;       ///< Whether it takes as names what could be counts.
  bool is_fallback = false;             ///< Whether it yields to any other reading that fits.
  std::vector<std::string> notes = {};  ///< What it leaves out.
};

/// The counts of a model's outcomes, in the model's order. None is negative, and not all are 0.
struct observations {
  std::vector<std::string> names;
  rational_vector exact;
  std::vector<double> values;
  bool overlaps = false;
  /// If the outcomes are the cells of a table, whichever of these it has.
  std::vector<std::string> row_names = {};
  std::vector<std::string> column_names = {};
};

/// Reads TSV, CSV or columns parted by spaces, with or without names of rows and columns.
table parse_table(std::string_view text, const std::string& source,
                  const table_layout& layout = {});

/// The reading that `fits`, or the fullest if none does. Reports what that leaves out, and refuses
/// the table if two fit.
table choose_reading(table data, const std::function<bool(const table&)>& fits);

/// The cells of `data` as the counts of `outcomes`. Cells are taken by name where the table's names
/// (a row's and a column's joined) are those of the outcomes, or are words over ACGT; otherwise
/// row by row. Outcomes that are only numbered p0, p1, … take the table's names. Rows
/// that are records or windows are added up.
observations counts_of(table data, std::span<const std::string> outcomes);

/// The same for a model of tables of one shape. A flat list of rows × columns cells will do.
observations counts_of(table data, std::size_t rows, std::size_t columns);

/// Whether a name is a word over ACGT, in either case and with U for T.
bool is_word(std::string_view name);
/// Whether both are words, of one length.
bool are_like_words(std::string_view one, std::string_view other);
/// The word at `index` of `all_words(length)`.
std::string word_at(std::size_t index, std::size_t length);
/// AA, AC, AG, … for a length of 2.
std::vector<std::string> all_words(std::size_t length);
/// The k for which `count` is 4^k; 0 if there is none.
std::size_t word_length(std::size_t count);

}  // namespace dnadice::counts
