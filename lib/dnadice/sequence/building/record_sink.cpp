#include "dnadice/sequence/building/record_sink.hpp"
#include "dnadice/support/input_file.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>

namespace dnadice {
namespace {

constexpr std::uint64_t batch_bases = 8 << 20;
constexpr std::size_t batch_records = 1 << 13;
constexpr std::size_t names_checked_at_once = 256;
constexpr std::uint64_t long_record = 100'000;  ///< Its name is checked without waiting for more.

bool is_blank_or_control(char character) { return static_cast<unsigned char>(character) <= ' '; }

std::string stem_of(const std::string& path) {
  if (path == "-" || path == "/dev/stdin") return "stdin";
  std::filesystem::path name = std::filesystem::path(path).filename();
  if (name.extension() == ".gz" || name.extension() == ".bgz") name = name.stem();
  std::string stem = name.stem();
  std::ranges::replace_if(stem, is_blank_or_control, '_');
  return stem;
}

}  // namespace

record_sink::record_sink(const read_options& options, std::function<void(genome&)> deliver)
    : options_(options),
      deliver_(options.order_as_asked && !options.regions.empty() ? nullptr : std::move(deliver)),
      selector_(options.regions, options.merge_overlaps),
      batch_(options.skip_masked, options.keep_dashes),
      uncut_(options.skip_masked, options.keep_dashes) {
  if (options.skip_masked && !options.alphabet.is_dna())
    throw usage_error("only DNA has masked letters to skip");
}

void record_sink::begin_input(const std::string& path) {
  inputs_.push_back({display_name(path), names_.size()});
  stem_ = stem_of(path);
  records_in_input_ = 0;
  input_has_letters_ = false;
}

void record_sink::end_input() {
  check_names();
  if (input_has_letters_) return;
  fail(0, records_in_input_ == 0 ? "no sequence found; the input is empty, or holds no bases"
                                 : "no sequence found; every record is empty");
}

void record_sink::fail(std::uint64_t line, std::string_view problem) const {
  if (line == 0) throw format_error("{}: {}", source(), problem);
  throw format_error("{}:{}: {}", source(), line, problem);
}

void record_sink::set_name(std::string_view name, std::uint64_t line) {
  ++records_in_input_;
  if (name.size() > longest_name) {
    fail(line, fmt::format("a record's name is longer than {} bytes", longest_name));
  }
  if (std::ranges::any_of(name, [](char each) { return is_blank_or_control(each); })) {
    fail(line, "a record's name holds a blank or a control character; the file may be damaged");
  }
  name_ = name;
  if (name.empty()) name_ = fmt::format("{}_{}", stem_, records_in_input_);
  line_ = line;
}

void record_sink::remember_name(std::uint64_t length) {
  if (!options_.unique_names && options_.regions.empty()) return;
  names_.add(name_);
  unchecked_lines_.push_back(line_);
  if (unchecked_lines_.size() == names_checked_at_once || length > long_record) check_names();
}

void record_sink::check_names() {
  const std::size_t first_unchecked = names_.size() - unchecked_lines_.size();
  names_.find_repeats([&](std::size_t index, std::size_t earlier) {
    if (!options_.unique_names && !selector_.hull(names_[index])) return;
    const input& first =
        *std::prev(std::ranges::upper_bound(inputs_, earlier, std::less<>(), &input::first_name));
    fail(unchecked_lines_[index - first_unchecked],
         fmt::format("duplicate record name '{}', which {} has already; rename one of the two",
                     names_[index], &first == &inputs_.back() ? "this file" : first.name));
  });
  unchecked_lines_.clear();
}

void record_sink::mark(record& begun, const record_header& header) const {
  begun.circular = is_ring(header);
  if (!header.alias.empty()) begun.alias = header.alias;
}

genome_builder& record_sink::begin_record(const record_header& header, std::uint64_t line) {
  close_batch_if_full();
  set_name(header.name, line);
  current_ = &batch_;
  interval needed;
  if (!options_.regions.empty()) {
    alias_ = header.alias;
    if (!selector_.wants_only_whole(name_, alias_)) current_ = &uncut_;
    needed = selector_.hull(name_, alias_).value_or(interval{0, 0});
    is_ring_ = is_ring(header);
    if (is_ring_) needed.start = 0;  // Whether a line crosses the origin shows only at the end.
  }
  mark(current_->begin_record(name_, 0, needed), header);
  return *current_;
}

void record_sink::end_record() {
  current_->end_record();
  const std::uint64_t length = current_->position();
  remember_name(length);
  input_has_letters_ = input_has_letters_ || length > 0;
  if (options_.regions.empty()) return;
  const genome whole = current_ == &uncut_ ? uncut_.take() : genome();
  for (const auto& [part, asked_by] : selector_.select(name_, alias_, length, is_ring_)) {
    if (options_.order_as_asked) asked_by_.push_back(asked_by);
    if (current_ == &batch_) continue;
    close_batch_if_full();
    batch_.add_record(whole, 0, part);
  }
}

bool record_sink::wants(std::string_view name) const {
  return options_.regions.empty() || name.empty() || selector_.hull(name);
}

std::vector<selected_part> record_sink::parts_of(const record_header& header,
                                                 std::uint64_t length) {
  if (options_.regions.empty()) return {{.part = {0, length}}};
  return selector_.select(header.name, {}, length, is_ring(header));
}

void record_sink::skip_indexed_record(std::string_view name) {
  set_name(name, 0);
  remember_name(0);
  input_has_letters_ = true;
}

void record_sink::add_indexed_record(const record_header& header, std::uint64_t length,
                                     const fetcher& fetch) {
  set_name(header.name, 0);
  remember_name(length);
  input_has_letters_ = input_has_letters_ || length > 0;
  const auto build = [&](genome_builder& builder, interval part, bool is_whole) {
    record& begun = builder.begin_record(name_, part.start);
    mark(begun, header);
    begun.circular = begun.circular && is_whole;
    begun.remaining = length - part.end;
    fetch(builder, part);
    builder.end_record();
  };
  for (const auto& [part, asked_by] :
       parts_of({.name = name_, .circular = header.circular}, length)) {
    if (options_.order_as_asked) asked_by_.push_back(asked_by);
    close_batch_if_full();
    if (part == interval{0, length}) {
      build(batch_, part, true);
    } else {
      // Whether the N at a region's edge are a gap depends on the letters beyond it.
      build(uncut_,
            {part.start - std::min(part.start, shortest_gap),
             std::min(part.end + shortest_gap, length)},
            false);
      batch_.add_record(uncut_.take(), 0, part);
    }
  }
}

/// Called only when another record follows, so that the last batch waits for all checks.
void record_sink::close_batch_if_full() {
  if (!deliver_ || (batch_.base_count() < batch_bases && batch_.record_count() < batch_records)) {
    return;
  }
  check_names();
  genome batch = take_batch();
  deliver_(batch);
}

genome record_sink::take_batch() {
  genome batch = batch_.take();
  batch.alphabet = options_.alphabet;
  return batch;
}

genome record_sink::finish() {
  selector_.check_unmatched(names_, /*each_file_must_match=*/true);
  note_left_out(options_.regions, selector_.matched());
  if (!std::ranges::is_sorted(asked_by_)) {
    std::vector<std::size_t> order(asked_by_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return asked_by_[index]; });
    const genome as_read = batch_.take();
    for (const std::size_t index : order) {
      const record& each = as_read.records[index];
      batch_.add_record(as_read, index, {each.start, each.start + each.length});
    }
  }
  return take_batch();
}

}  // namespace dnadice
