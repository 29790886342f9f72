#include "dnadice/hmm/shards.hpp"

#include <bit>

#include "dnadice/support/checksum.hpp"

namespace dnadice::hmm {
namespace {

std::uint64_t checksum_words(std::initializer_list<std::uint64_t> words, std::uint64_t before) {
  return checksum(std::as_bytes(std::span(words)), before);
}

std::uint64_t checksum_names(const model& hmm, std::uint64_t window) {
  std::uint64_t sum = checksum_words({hmm.size(), hmm.order(), hmm.has_end() ? 1U : 0U, window}, 0);
  for (const state& each : hmm.states()) sum = checksum(each.name + '\n' + each.label + '\n', sum);
  return sum;
}

/// Whether each state is just a table of its own over DNA, all of one order.
bool is_plain(const model& hmm) {
  const definition defined = hmm.definition();
  for (const state_definition& own : defined.states) {
    const auto* table = std::get_if<emission_definition>(&own.emit);
    if (table == nullptr || table->order != hmm.order() || own.mirror || !own.forbid.empty() ||
        !std::holds_alternative<std::monostate>(own.length))
      return false;
  }
  return hmm.size() <= em::most_dense_states && hmm.alphabet().is_dna() &&
         defined.emissions.empty();
}

/// Its checksum leaves out the edges of weight 0, which a file may not list.
em::count_layout layout_by_edges(const model& hmm, std::uint64_t sum) {
  for (std::size_t at = 0; at < hmm.weights().size(); ++at) {
    const auto weight = std::bit_cast<std::uint64_t>(hmm.weights()[at]);
    if (at >= hmm.edges().size()) {
      sum = checksum_words({weight}, sum);
    } else if (weight != 0) {
      sum = checksum_words({hmm.edges()[at].from, hmm.edges()[at].to, weight}, sum);
    }
  }
  for (const std::string& symbol : hmm.alphabet().symbols) sum = checksum(symbol + '\n', sum);
  return em::sparse_layout(hmm.parameters(), sum);
}

em::sharded_model sharded(const model& hmm, const training_options& settings) {
  return {parameter_space_of(hmm, settings), [hmm](const em::parameters& values) {
            return count_layout_of(hmm.with_parameters(values));
          }};
}

}  // namespace

em::count_layout count_layout_of(const model& hmm, std::uint64_t window) {
  if (!is_plain(hmm)) return layout_by_edges(hmm, checksum_names(hmm, window));
  em::count_layout layout{0, hmm.entries("start"), {hmm.size(), hmm.order()}};
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    for (std::size_t j = 0; j < hmm.size(); ++j) layout.places.push_back(hmm.next_at(i, j));
    layout.places.push_back(hmm.end_at(i));
  }
  for (const std::size_t at : hmm.entries("emit")) layout.places.push_back(at);
  std::vector<double> values;
  values.reserve(layout.places.size());
  for (const std::size_t at : layout.places)
    values.push_back(at == absent ? 0 : hmm.parameters()[at]);
  layout.model = checksum(std::as_bytes(std::span(values)), checksum_names(hmm, window));
  return layout;
}

std::uint64_t labels_checksum(std::span<const constrained_span> constraints) {
  std::uint64_t sum = 0;
  for (const constrained_span& span : constraints) {
    // As a float, the weight does not depend on the last bit of a machine's exp().
    const auto weight = std::bit_cast<std::uint32_t>(static_cast<float>(span.violation));
    sum = checksum_words({span.first, span.length, span.constraint, weight}, sum);
    sum = checksum(std::as_bytes(std::span(span.alternatives)), sum);
  }
  return sum;
}

shard_counts count_shard(const model& hmm, const genome& source,
                         std::vector<constrained_span> constraints, const std::string& name,
                         const sharded_training& job) {
  em::shard identity = em::shard_of(source, name);
  identity.labels = labels_checksum(constraints);
  const training_set data(source, source.contigs, std::move(constraints), job.settings);
  return em::count_shard(sharded(hmm, job.settings), std::move(identity), data.lay_out(hmm),
                         job.settings);
}

shard_counts sum_shards(const model& hmm, std::vector<shard_counts> parts,
                        const sharded_training& job) {
  return em::sum_shards(sharded(hmm, job.settings), std::move(parts), job.settings);
}

sharded_progress train_from_counts(const model& start, std::vector<shard_counts> parts,
                                   const sharded_training& job) {
  const auto [run, wanted] =
      em::train_from_counts(sharded(start, job.settings), std::move(parts), job.settings);
  return {{start, start.with_parameters(run.best), run.objectives, run.converged},
          wanted ? std::optional(start.with_parameters(*wanted)) : std::nullopt};
}

}  // namespace dnadice::hmm
