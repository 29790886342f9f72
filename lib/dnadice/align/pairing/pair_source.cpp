#include <algorithm>
#include <filesystem>
#include <utility>

#include "dnadice/align/pairs.hpp"
#include "dnadice/sequence/intervals/interval_matcher.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/input_file.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {
namespace {

using part_vector = std::vector<held_part>;

constexpr std::uint64_t size_of_pipe = UINT64_MAX;

std::uint64_t stored_size(const std::string& path) {
  std::error_code failure;
  const std::uint64_t size = std::filesystem::file_size(path, failure);
  return path == "-" || failure ? size_of_pipe : size;
}

held_parts shared(part_vector parts) { return std::make_shared<part_vector>(std::move(parts)); }

void add_records(part_vector& parts, const std::shared_ptr<const genome>& file) {
  for (std::size_t r = 0; const record& each : file->records)
    parts.push_back({file, r++, each.start, each.start + each.length});
}

held_parts whole_file(const std::string& path, const read_options& options) {
  part_vector parts;
  add_records(parts, std::make_shared<const genome>(read_genome({path}, options)));
  return shared(std::move(parts));
}

/// Calls `visit(parts, first, last)` for runs of a file's records that are long enough to keep all
/// threads busy. `first` counts the records before. Each run but the last has an even length.
void stream_parts(const std::string& path, const read_options& options,
                  const std::function<void(held_parts, std::size_t, bool)>& visit) {
  constexpr std::uint64_t most_letters = 1 << 28;
  part_vector pending;
  std::uint64_t letters = 0;
  std::size_t first = 0;
  stream_genome({path}, options, [&](genome& batch) {
    if (pending.size() >= (letters < most_letters ? 16 * thread_count() : 2)) {
      const auto end = pending.end() - static_cast<std::ptrdiff_t>(pending.size() % 2);
      part_vector ready = std::exchange(pending, {end, pending.end()});
      ready.resize(ready.size() - pending.size());
      const std::size_t count = ready.size();
      visit(shared(std::move(ready)), std::exchange(first, first + count), false);
      letters = 0;
    }
    letters += batch.bases.size();
    add_records(pending, std::make_shared<const genome>(std::move(batch)));
  });
  visit(shared(std::move(pending)), first, true);
}

[[noreturn]] void refuse_unequal_files(const std::vector<std::string>& paths, std::size_t queries,
                                       std::size_t targets) {
  throw error(remedy{"pairs", "all takes every query with every target"},
              "{} has {} records and {} has {}; they are paired in order, so they need as many "
              "each, or one must have just one",
              display_name(paths[0]), queries, display_name(paths[1]), targets);
}

}  // namespace

pair_source::pair_source(std::vector<std::string> paths, read_options options, pairing plan)
    : paths_(std::move(paths)), options_(std::move(options)), plan_(plan) {
  if (paths_.empty() || paths_.size() > 2)
    throw usage_error("give a file of queries and a file of targets, or one file of pairs");
  if (std::ranges::count(paths_, "-") > 1) throw usage_error("'-' can be read only once");
  options_.unique_names = false;
  if (!options_.regions.empty() || (paths_.size() == 1 && plan_ != pairing::ordered))
    held_ = read_all();
}

pair_source::pair_source(const std::vector<std::shared_ptr<const genome>>& files, pairing plan)
    : paths_{"the input"}, plan_(plan) {
  if (files.empty() || files.size() > 2) throw usage_error("give queries and targets, or pairs");
  if (files.size() == 2) paths_ = {"the query input", "the target input"};
  for (const std::shared_ptr<const genome>& file : files) {
    if (!file->alphabet.is_dna()) throw error("only DNA can be aligned");
    if (file->records.empty()) throw error("there are no sequences to align");
    part_vector parts;
    add_records(parts, file);
    held_.push_back(shared(std::move(parts)));
  }
}

std::vector<held_parts> pair_source::read_all() const {
  if (!held_.empty()) return held_;
  // Whole records are read, because PAF and SAM give their lengths.
  read_options whole = options_;
  const std::vector<region> regions = std::exchange(whole.regions, {});
  const auto records = std::make_shared<std::vector<genome>>();
  for (const std::string& path : paths_) records->push_back(read_genome({path}, whole));
  const std::vector<record_part> selected = select_parts(*records, regions);
  std::vector<held_parts> files;
  for (std::size_t f = 0; f < paths_.size(); ++f) {
    const std::shared_ptr<const genome> file(records, &(*records)[f]);
    part_vector parts;
    for (const record_part& each : selected) {
      if (each.file == f) parts.push_back({file, each.record, each.start, each.end});
    }
    if (parts.empty()) add_records(parts, file);
    files.push_back(shared(std::move(parts)));
  }
  return files;
}

pair_list pair_source::list_of(const std::vector<held_parts>& files) const {
  using enum pair_list::layout;
  const std::size_t queries = files.front()->size();
  const std::size_t targets = files.back()->size();
  if (files.size() == 2) {
    const bool every = plan_ != pairing::ordered || queries == 1 || targets == 1;
    if (!every && queries != targets) refuse_unequal_files(paths_, queries, targets);
    return {every ? product : side_by_side, files[0], files[1]};
  }
  if (plan_ == pairing::ordered ? queries % 2 == 1 : queries == 1) {
    throw error(
        remedy{"pairs", "all takes every two records"},
        "{}: '{}' has no partner; one file must hold pairs, as records 1-2, 3-4 and so on, or give "
        "two files",
        display_name(paths_[0]), files[0]->back().file->records[files[0]->back().record].name);
  }
  if (plan_ == pairing::ordered) return {neighbours, files[0], files[0]};
  return {plan_ == pairing::all ? with_later : with_others, files[0], files[0]};
}

void pair_source::stream_neighbours(const list_visitor& visit) const {
  stream_parts(paths_[0], options_,
               [&](const held_parts& parts, std::size_t, bool) { visit(list_of({parts})); });
}

void pair_source::stream_two_files(const list_visitor& visit) const {
  using enum pair_list::layout;
  const bool streams_targets = stored_size(paths_[1]) > stored_size(paths_[0]);
  const std::string& larger = paths_[streams_targets ? 1 : 0];
  const held_parts held = whole_file(paths_[streams_targets ? 0 : 1], options_);
  const auto slice = [&](std::size_t first, std::size_t count) {
    const auto parts = std::span(*held).subspan(first, count);
    return shared({parts.begin(), parts.end()});
  };
  const bool in_order = plan_ == pairing::ordered && held->size() != 1;
  // Pairs come query by query, so streamed targets are read again for each query.
  std::size_t passes = streams_targets && !in_order ? held->size() : 1;
  if (passes > 1 && stored_size(larger) == size_of_pipe)
    return visit(list_of({held, whole_file(larger, options_)}));
  for (std::size_t pass = 0; pass < passes; ++pass) {
    stream_parts(larger, options_, [&](const held_parts& parts, std::size_t first, bool last) {
      const auto sides = [&](const auto& small, const auto& large) {
        return streams_targets ? std::vector{small, large} : std::vector{large, small};
      };
      if (pass == 0 && first == 0 && last) {
        passes = 1;
        return visit(list_of(sides(held, parts)));
      }
      if (!in_order) {
        const auto files = sides(streams_targets ? slice(pass, 1) : held, parts);
        pair_list list(product, files[0], files[1]);
        list.first_rank_ = streams_targets ? first : 0;
        return visit(list);
      }
      const auto counts = sides(held->size(), first + parts->size());
      if (last && counts[0] != counts[1]) refuse_unequal_files(paths_, counts[0], counts[1]);
      if (first + parts->size() > held->size()) return;
      const auto files = sides(slice(first, parts->size()), parts);
      visit({side_by_side, files[0], files[1]});
    });
  }
}

void pair_source::for_each_list(const std::function<void(const pair_list&)>& visit) const {
  std::size_t number = 1;
  const auto numbered = [&](pair_list list) {
    list.first_number_ = std::exchange(number, number + list.size());
    visit(list);
  };
  if (!held_.empty()) return numbered(list_of(held_));
  paths_.size() == 1 ? stream_neighbours(numbered) : stream_two_files(numbered);
}

void pair_source::batches_in_order(const batch_task& work) const {
  for_each_list([&](const pair_list& list) { list.batches_in_order(work); });
}

void pair_source::for_each_target(const std::function<void(const sequence&)>& visit) {
  if (stored_size(paths_.back()) == size_of_pipe) held_ = read_all();
  const bool one_file = paths_.size() == 1;
  const std::size_t stride = one_file && plan_ == pairing::ordered ? 2 : 1;
  const std::size_t first = one_file && plan_ != pairing::all_both_ways ? 1 : 0;
  const auto visit_parts = [&](const held_parts& parts, auto...) {
    for (std::size_t k = first; k < parts->size(); k += stride) visit((*parts)[k].unpack());
  };
  held_.empty() ? stream_parts(paths_.back(), options_, visit_parts) : visit_parts(held_.back());
}

}  // namespace dnadice::align
