#pragma once

#include "dnadice/sequence/building/genome_builder.hpp"
#include "dnadice/sequence/building/name_set.hpp"
#include "dnadice/sequence/intervals/region_selector.hpp"
#include "dnadice/sequence/reader.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice {

/// Content that is not what its format says, as opposed to a failure to get at the content.
class format_error : public error {
 public:
  using error::error;
};

/// What a file says of a record before its letters.
struct record_header {
  std::string_view name;
  std::string_view alias = {};
  bool circular = false;
};

/// Where the parsers of all formats put their records. It checks names, cuts out regions and
/// closes batches.
class record_sink {
 public:
  /// Adds the letters at the given coordinates of one record to the builder.
  using fetcher = std::function<void(genome_builder&, interval)>;

  /// Without `deliver`, all records make one batch. `options` must outlive the sink.
  explicit record_sink(const read_options& options, std::function<void(genome&)> deliver = {});

  void begin_input(const std::string& path);
  void end_input();
  /// The current input's name in messages.
  const std::string& source() const { return inputs_.back().name; }
  /// The name for the sequence of a file without a header.
  const std::string& file_stem() const { return stem_; }
  /// Throws a `format_error`, "FILE:LINE: problem". Line 0 is left out.
  [[noreturn]] void fail(std::uint64_t line, std::string_view problem) const;

  /// For a format that is read through: the caller adds all the record's letters to the builder.
  genome_builder& begin_record(const record_header& header, std::uint64_t line);
  void end_record();
  /// The name of the record that was begun last.
  const std::string& record_name() const { return name_; }

  const read_options& options() const { return options_; }
  /// Whether any letters of such a record are needed.
  bool wants(std::string_view name) const;
  /// The parts of a record that are needed.
  std::vector<selected_part> parts_of(const record_header& header, std::uint64_t length);

  /// For a format with an index: notes a record that the sink does not want.
  void skip_indexed_record(std::string_view name);
  /// For a format with an index: `fetch` is called for what is needed of the record.
  void add_indexed_record(const record_header& header, std::uint64_t length, const fetcher& fetch);

  /// Checks that every region was found, and returns the last batch.
  genome finish();

 private:
  struct input {
    std::string name;
    std::size_t first_name;  ///< Index in `names_` of its first record.
  };

  void set_name(std::string_view name, std::uint64_t line);
  bool is_ring(const record_header& header) const { return header.circular || options_.circular; }
  void mark(record& begun, const record_header& header) const;
  genome take_batch();
  void remember_name(std::uint64_t length);
  void check_names();
  void close_batch_if_full();

  const read_options& options_;
  std::function<void(genome&)> deliver_;
  region_selector selector_;
  name_set names_;
  std::vector<std::uint64_t> unchecked_lines_;  ///< Of the last names, until `check_names`.
  std::vector<input> inputs_;
  std::string stem_;
  std::string name_;
  std::string alias_;
  std::vector<std::size_t> asked_by_;  ///< For each record, if they come in the order asked for.
  std::uint64_t line_ = 0;
  std::uint64_t records_in_input_ = 0;
  bool is_ring_ = false;
  bool input_has_letters_ = false;
  genome_builder* current_ = nullptr;
  genome_builder batch_;
  genome_builder uncut_;  ///< Holds one record, until its regions are cut out of it.
};

}  // namespace dnadice
