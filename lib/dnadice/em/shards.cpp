#include "dnadice/em/shards.hpp"

#include <algorithm>
#include <map>

#include "dnadice/support/checksum.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::em {
namespace {

method counting_method(const training_options& settings) {
  return settings.method == method::accelerated ? method::baum_welch : settings.method;
}

/// The layout that a job finds, when it is given a model file with these values.
count_layout layout_for_job(const sharded_model& model, const parameters& values,
                            const training_options& settings) {
  parameter_space own = model.space;
  own.start = values;
  return model.layout(with_ties_met(values, own, settings));
}

counts stored(const counts& found, const count_layout& layout) {
  counts result{found.log_likelihood};
  for (const std::size_t at : layout.places)
    result.uses.push_back(at < found.uses.size() ? found.uses[at] : 0);
  return result;
}

counts restored(const counts& found, const count_layout& layout, std::size_t size) {
  counts result{found.log_likelihood, std::vector<double>(size)};
  for (std::size_t k = 0; k < found.uses.size(); ++k) {
    if (layout.places[k] != no_place) result.uses[layout.places[k]] = found.uses[k];
  }
  return result;
}

void refuse_other_options(const shard_counts& part, const training_options& settings) {
  if (part.method != counting_method(settings)) {
    throw error(remedy{"method", "must be the same in every job"},
                "{}: these counts were taken with another method, {}", part.source,
                name_of(part.method));
  }
  if (part.symmetric != settings.symmetric) {
    throw error(remedy{"symmetric", "must be the same in every job"},
                "{}: these counts were taken on {}", part.source,
                part.symmetric ? "both strands" : "one strand");
  }
}

void refuse_overlap(const shard_counts& earlier, const shard_counts& later) {
  for (const shard& own : later.shards) {
    for (const shard& other : earlier.shards) {
      if (own.sequence == other.sequence) {
        throw error("{}: the sequence of {} is already counted in {}; give each shard once",
                    later.source, own.name, earlier.source);
      }
      if (const shard_part* part = shared_part(own, other)) {
        throw error(
            "{}: {}:{}-{} of {} overlaps sequence that is already counted in {}; shards must not "
            "overlap",
            later.source, part->record, part->start + 1, part->end, own.name, earlier.source);
      }
    }
  }
}

/// Of counts under one model. They are added in an order of their own, so that no bit of the sum
/// depends on the order of the files.
shard_counts add_up(const count_layout& layout, std::vector<shard_counts> parts) {
  const shard_counts& any = parts.at(0);
  shard_counts sum{any.source, any.model, any.method, any.symmetric, {}, {}, layout.shape};
  std::ranges::stable_sort(parts, {},
                           [](const shard_counts& part) { return part.shards.at(0).sequence; });
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const shard_counts& part = parts[k];
    for (std::size_t before = 0; before < k; ++before) refuse_overlap(parts[before], part);
    if (part.found.labelled.uses.size() != layout.places.size() ||
        part.found.unlabelled.uses.size() > layout.places.size())
      throw error("{}: these counts do not fit the size of their model", part.source);
    sum.shards.insert(sum.shards.end(), part.shards.begin(), part.shards.end());
    sum.found.labelled += part.found.labelled;
    sum.found.unlabelled += part.found.unlabelled;
  }
  std::ranges::sort(sum.shards, {}, &shard::sequence);
  // Half of a shard's parts might lack just the record that tells its genome from another.
  for (std::size_t listed = 0; shard & each : sum.shards) {
    listed += each.parts.size();
    if (listed > most_shard_parts) each.parts.clear();
  }
  return sum;
}

void require_shards_of(const shard_counts& whole, const shard_counts& pass) {
  for (const shard& each : whole.shards) {
    const auto same = std::ranges::lower_bound(pass.shards, each.sequence, {}, &shard::sequence);
    if (same != pass.shards.end() && same->sequence == each.sequence && same->labels == each.labels)
      continue;
    throw error(
        "{}: this pass lacks {}, which the pass of {} has; every pass needs the same sequence and "
        "labels",
        pass.source, each.name, whole.source);
  }
}

/// Unwinds training at the first pass that has not been counted.
struct uncounted_pass {
  parameters wanted;
};

}  // namespace

count_layout sparse_layout(const parameters& values, std::uint64_t structure) {
  count_layout layout{structure, {}};
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (values[at] == 0) continue;
    layout.places.push_back(at);
    layout.model = checksum(std::as_bytes(std::span(&values[at], 1)), layout.model);
  }
  return layout;
}

bool shard_counts::is_labelled() const {
  return std::ranges::any_of(shards, [](const shard& each) { return each.labels != 0; });
}

shard_counts count_shard(const sharded_model& model, shard identity, const e_step& data,
                         const training_options& settings) {
  const parameters values = with_ties_met(model.space.start, model.space, settings);
  const count_layout layout = model.layout(values);
  // Other shards may have the letters that this one lacks.
  const pass_counts found = data.letters > 0 ? data.count(values) : pass_counts{};
  shard_counts result{identity.name,      layout.model,          counting_method(settings),
                      settings.symmetric, {std::move(identity)}, {stored(found.labelled, layout)},
                      layout.shape};
  if (settings.method == method::conditional)
    result.found.unlabelled = stored(found.unlabelled, layout);
  return result;
}

shard_counts sum_shards(const sharded_model& model, std::vector<shard_counts> parts,
                        const training_options& settings) {
  if (parts.empty()) throw usage_error("there are no counts to add up");
  const count_layout layout = layout_for_job(model, model.space.start, settings);
  for (const shard_counts& part : parts) {
    refuse_other_options(part, settings);
    if (part.model != layout.model)
      throw error("{}: these counts were taken under another model", part.source);
  }
  return add_up(layout, std::move(parts));
}

sharded_progress train_from_counts(const sharded_model& model, std::vector<shard_counts> parts,
                                   const training_options& settings) {
  std::map<std::uint64_t, std::vector<shard_counts>> unused;
  for (shard_counts& part : parts) {
    refuse_other_options(part, settings);
    unused[part.model].push_back(std::move(part));
  }
  // At a fixed point, training asks for one model again.
  std::map<std::uint64_t, shard_counts> passes;
  const shard_counts* first = nullptr;
  const auto look_up = [&](const parameters& values) {
    const count_layout layout =
        layout_for_job(model, first == nullptr ? model.space.start : values, settings);
    if (auto own = unused.extract(layout.model))
      passes.emplace(layout.model, add_up(layout, std::move(own.mapped())));
    if (!passes.contains(layout.model)) throw uncounted_pass{values};
    const shard_counts& pass = passes.at(layout.model);
    if (first == nullptr) first = &pass;
    require_shards_of(*first, pass);
    require_shards_of(pass, *first);
    require_data(std::ranges::max_element(pass.shards, {}, &shard::letters)->letters,
                 pass.is_labelled(), pass.method);
    return pass_counts{restored(pass.found.labelled, layout, values.size()),
                       restored(pass.found.unlabelled, layout, values.size())};
  };
  sharded_progress progress{{model.space.start}};
  try {
    train(progress.run, model.space, {look_up}, settings);
  } catch (const uncounted_pass& next) {
    progress.wanted = next.wanted;
  }
  if (unused.empty()) return progress;
  throw error(
      "{}: these counts were taken under another model{}", unused.begin()->second.front().source,
      passes.empty() ? ""
                     : fmt::format(", which training from this start with these options has not "
                                   "reached when {} pass {}",
                                   progress.wanted ? "the counts run out after" : "it ends at",
                                   progress.run.objectives.size()));
}

}  // namespace dnadice::em
