#include "dnadice/counts/counting/data.hpp"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <ranges>
#include <sstream>
#include <utility>

#include "dnadice/support/error.hpp"
#include "dnadice/support/input_file.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::counts {
namespace {

using batch_visitor = std::function<void(genome&)>;

read_options reading_for(const tally& what, read_options reading) {
  reading.keep_dashes = what.of == tally::unit::columns;
  reading.order_as_asked = reading.keep_dashes;
  reading.unique_names = false;
  return reading;
}

genome_stream noting_ambiguous(const genome_stream& input) {
  return [=](const batch_visitor& visit) {
    std::uint64_t letters = 0;
    input([&](genome& batch) {
      letters += batch.ambiguous.size();
      visit(batch);
    });
    if (letters > 0)
      report_note(fmt::format("ambiguous letters left out of the counts: {}", letters));
  };
}

/// Sequence that can be counted more than once, in more than one way.
class sequence_data {
 public:
  sequence_data(std::vector<std::string> paths, std::shared_ptr<input_file> first,
                data_options options)
      : paths_(std::move(paths)),
        first_(std::move(first)),
        name_(display_name(paths_[0])),
        options_(std::move(options)),
        rereadable_(std::ranges::all_of(paths_, [](const std::string& path) {
          std::error_code ignored;
          return path != "-" && std::filesystem::is_regular_file(path, ignored);
        })) {}
  sequence_data(genome held, const std::optional<tally>& chosen)
      : name_("the data"), options_{.chosen = chosen}, rereadable_(false) {
    kept_.push_back(std::move(held));
  }

  table count(const tally& asked) {
    tally what = options_.chosen.value_or(asked);
    what.omits_unseen = asked.omits_unseen;
    if (what.of == tally::unit::nothing) {
      throw error(remedy{"words", "says what to count, as do pairs and columns"},
                  "{}: this is sequence, and the model's outcomes are not its letters or words",
                  name_);
    }
    const genome_stream input = [&](const batch_visitor& visit) {
      read(reading_for(what, options_.reading), visit);
    };
    table counted = count_table(std::exchange(is_unread_, false) ? noting_ambiguous(input) : input,
                                what, name_);
    counted.overlaps = !asked.overlap_is_modelled &&
                       (what.of == tally::unit::words
                            ? what.step < what.length
                            : what.of == tally::unit::pairs && what.length % what.step == 0);
    return counted;
  }

 private:
  /// What cannot be read twice, as a pipe, is kept.
  void read(const read_options& reading, const batch_visitor& visit) {
    if (!kept_.empty()) {
      std::ranges::for_each(kept_, visit);
      return;
    }
    const auto pass = [&](genome& batch) {
      visit(batch);
      if (!rereadable_) kept_.push_back(std::move(batch));
    };
    const std::shared_ptr<input_file> file = std::exchange(first_, nullptr);
    file ? stream_genome(*file, reading, pass) : stream_genome(paths_, reading, pass);
  }

  std::vector<std::string> paths_;
  std::shared_ptr<input_file> first_;  ///< The only input, if it is open and still unread.
  std::string name_;
  data_options options_;
  bool rereadable_;
  bool is_unread_ = true;
  std::vector<genome> kept_;
};

}  // namespace

data_source open_data(const std::vector<std::string>& paths, const data_options& options) {
  const auto first = paths.size() == 1 ? std::make_shared<input_file>(paths.front()) : nullptr;
  if (!first || looks_like_sequence(first->peek())) {
    if (options.layout.header || options.layout.row_names || options.layout.totals)
      throw usage_error("the data are sequence, so the options for tables do not apply");
    const auto data = std::make_shared<sequence_data>(paths, first, options);
    return [data](const tally& asked) { return data->count(asked); };
  }
  if (options.chosen || !options.reading.regions.empty() || options.reading.skip_masked)
    throw usage_error("{} is a table, so the options for sequence do not apply", first->name());
  return [given = parse_table(read_text(*first), first->name(), options.layout)](const tally&) {
    return given;
  };
}

data_source open_data(genome sequence, const std::optional<tally>& chosen) {
  const auto data = std::make_shared<sequence_data>(std::move(sequence), chosen);
  return [data](const tally& asked) { return data->count(asked); };
}

genome_stream open_sequence(const std::vector<std::string>& paths, const tally& what,
                            const data_options& options) {
  return noting_ambiguous([=](const batch_visitor& visit) {
    stream_genome(paths, reading_for(what, options.reading), visit);
  });
}

table parse_counts(std::string_view text, const std::string& source) {
  table result{source};
  for (const auto row : std::views::split(text, ';')) {
    for (const auto field : std::views::split(std::string_view(row.begin(), row.end()), ',')) {
      std::istringstream words(std::string(field.begin(), field.end()));
      std::string word;
      words >> word;
      do {
        const std::optional<rational> number = rational::parse(word);
        if (!number)
          throw usage_error("{} takes numbers, as in 10,14,15,10, and '{}' is none", source, word);
        result.cells.push_back(*number);
      } while (words >> word);
    }
    if (++result.rows == 1) result.columns = result.cells.size();
    if (result.cells.size() != result.rows * result.columns)
      throw usage_error("{}: row {} is not as long as the first", source, result.rows);
  }
  if (result.cells.empty()) throw usage_error("{} takes numbers, as in 10,14,15,10", source);
  return result;
}

}  // namespace dnadice::counts
