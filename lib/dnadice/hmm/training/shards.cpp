#include "dnadice/hmm/shards.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "dnadice/hmm/training/checkpoint_file.hpp"
#include "dnadice/support/checksum.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

static_assert(std::endian::native == std::endian::little, "checksums are stored in count files");

std::uint64_t checksum_words(std::initializer_list<std::uint64_t> words, std::uint64_t before) {
  return checksum(std::as_bytes(std::span(words)), before);
}

shard identify_shard(const genome& source, std::span<const constrained_span> constraints,
                     const std::string& name) {
  // A file's name need not be UTF-8, as a count file must.
  const std::string escaped = fmt::format("{:?}", name);
  shard found{genome_checksum(source), 0, source.bases.size(),
              escaped.substr(1, escaped.size() - 2)};
  for (const record& each : source.records) {
    found.sequence =
        checksum_words({each.start, each.length}, checksum(each.name + '\n', found.sequence));
  }
  for (const constrained_span& span : constraints) {
    // As a float, the weight does not depend on the last bit of a machine's exp().
    const auto weight = std::bit_cast<std::uint32_t>(static_cast<float>(span.violation));
    found.labels = checksum_words({span.first, span.length, span.constraint, weight}, found.labels);
  }
  return found;
}

method counting_method(const training_options& settings) {
  return settings.method == method::accelerated ? method::baum_welch : settings.method;
}

pass_counts no_counts(const model& hmm) {
  const counts zeros{0, std::vector<double>(hmm.parameters().size())};
  return {zeros, zeros};
}

void refuse_other_options(const shard_counts& part, const training_options& settings) {
  if (part.method != counting_method(settings))
    throw error("{}: these counts were taken with another --method", part.source);
  if (part.symmetric != settings.symmetric) {
    throw error("{}: these counts were taken {} --symmetric", part.source,
                part.symmetric ? "with" : "without");
  }
}

/// Of counts under one model. They are added in an order of their own, so that no bit of the sum
/// depends on the order of the files.
shard_counts add_up(const model& hmm, std::vector<shard_counts> parts) {
  shard_counts sum{parts.at(0).source, parts[0].model, parts[0].method, parts[0].symmetric, {},
                   no_counts(hmm)};
  std::ranges::stable_sort(parts, {},
                           [](const shard_counts& part) { return part.shards.at(0).sequence; });
  std::map<std::uint64_t, std::string_view> counted_in;
  for (const shard_counts& part : parts) {
    for (const shard& each : part.shards) {
      const auto [first, is_new] = counted_in.emplace(each.sequence, part.source);
      if (!is_new) {
        throw error("{}: the sequence of {} is already counted in {}; give each shard once",
                    part.source, each.name, first->second);
      }
      sum.shards.push_back(each);
    }
    if (part.found.labelled.uses.size() != sum.found.labelled.uses.size())
      throw error("{}: these counts do not fit the size of their model", part.source);
    sum.found.labelled += part.found.labelled;
    if (sum.method == method::conditional) sum.found.unlabelled += part.found.unlabelled;
  }
  std::ranges::sort(sum.shards, {}, &shard::sequence);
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

void require_data(const shard_counts& pass) {
  if (std::ranges::all_of(pass.shards, [](const shard& each) { return each.letters == 0; }))
    throw error("there are no bases to train on");
  if (pass.method == method::conditional && !pass.is_labelled())
    throw error("conditional training needs labelled bases, and there are none");
}

/// Unwinds training at the first pass that has not been counted.
struct uncounted_pass {
  model wanted;
};

}  // namespace

bool shard_counts::is_labelled() const {
  return std::ranges::any_of(shards, [](const shard& each) { return each.labels != 0; });
}

std::uint64_t model_checksum(const model& hmm, std::uint64_t window) {
  std::uint64_t sum = checksum_words({hmm.size(), hmm.order(), hmm.has_end() ? 1U : 0U, window}, 0);
  for (const state& each : hmm.states()) sum = checksum(each.name + '\n' + each.label + '\n', sum);
  return checksum(std::as_bytes(std::span(hmm.parameters())), sum);
}

shard_counts count_shard(const model& hmm, const genome& source,
                         std::vector<constrained_span> constraints, const std::string& name,
                         const sharded_training& job) {
  const model counted = with_ties_met(hmm, job.settings);
  shard_counts result{name,
                      model_checksum(counted, job.window),
                      counting_method(job.settings),
                      job.settings.symmetric,
                      {identify_shard(source, constraints, name)},
                      no_counts(hmm)};
  // Other shards may have the bases, or the labels, that this one lacks.
  if (source.contigs.empty()) return result;
  training_options settings = job.settings;
  const bool lacks_labels = settings.method == method::conditional && constraints.empty();
  if (lacks_labels) settings.method = method::baum_welch;
  result.found =
      training_set(source, source.contigs, std::move(constraints), settings).count(counted);
  if (lacks_labels) result.found.unlabelled = result.found.labelled;
  return result;
}

shard_counts sum_shards(const model& hmm, std::vector<shard_counts> parts,
                        const sharded_training& job) {
  const std::uint64_t expected = model_checksum(with_ties_met(hmm, job.settings), job.window);
  for (const shard_counts& part : parts) {
    refuse_other_options(part, job.settings);
    if (part.model != expected)
      throw error("{}: these counts were taken under another model", part.source);
  }
  return add_up(hmm, std::move(parts));
}

sharded_progress train_from_counts(const model& start, std::vector<shard_counts> parts,
                                   const sharded_training& job) {
  std::map<std::uint64_t, std::vector<shard_counts>> unused;
  for (shard_counts& part : parts) {
    refuse_other_options(part, job.settings);
    unused[part.model].push_back(std::move(part));
  }
  // At a fixed point, training asks for one model again.
  std::map<std::uint64_t, shard_counts> passes;
  const shard_counts* first = nullptr;
  const auto look_up = [&](const model& hmm) {
    // `count_shard` makes ties equal, which the first model has had done already.
    const std::uint64_t key =
        model_checksum(first == nullptr ? hmm : with_ties_met(hmm, job.settings), job.window);
    if (auto own = unused.extract(key)) passes.emplace(key, add_up(hmm, std::move(own.mapped())));
    if (!passes.contains(key)) throw uncounted_pass{hmm};
    const shard_counts& pass = passes.at(key);
    if (first == nullptr) first = &pass;
    require_shards_of(*first, pass);
    require_shards_of(pass, *first);
    require_data(pass);
    return pass.found;
  };
  sharded_progress progress{{start}, std::nullopt};
  try {
    fit_by_passes(progress.run, look_up, job.settings);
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

}  // namespace dnadice::hmm
