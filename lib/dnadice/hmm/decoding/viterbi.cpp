#include "dnadice/hmm/viterbi.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dnadice/hmm/decoding/rings.hpp"
#include "dnadice/hmm/decoding/schedules/compiled_model.hpp"
#include "dnadice/hmm/decoding/tags.hpp"
#include "dnadice/kernel/words/forward_backward.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::hmm {
namespace {

/// `of_chains` takes a compiled model, and gives the total of each of its chains.
std::vector<double> record_totals(const model& hmm, const genome& source, const auto& of_chains) {
  const auto sum_up = [&](const genome& lines, std::span<const contig> chains) {
    std::vector<double> totals(lines.records.size());
    const std::vector<double> found =
        with_compiled(hmm, {&lines, chain_job::likelihood, chains}, of_chains);
    for (std::size_t k = 0; k < chains.size(); ++k) totals[chains[k].record] += found[k];
    return totals;
  };
  if (!has_rings(hmm, source)) return sum_up(source, source.contigs);
  const unrolled_rings rings(source);
  std::vector<double> totals = sum_up(rings.lines(), rings.lines().contigs);
  std::ranges::transform(
      totals, sum_up(rings.lines(), rings.margins()), totals.begin(),
      [](double all, double margins) { return std::isinf(margins) ? margins : all - margins; });
  return totals;
}

/// Calls `visit` with the `values` of the states at a block's letters.
void read_block(const word_model& compiled, const word_path& path, std::size_t index,
                std::span<const std::uint16_t> values, const auto& visit) {
  thread_local std::vector<std::uint8_t> buffer;
  const block& own = compiled.steps()[index];
  grow(buffer, own.letters + word_path::slack);
  path.states(index, buffer.data());
  compiled.translate(own.first, std::span(buffer).first(own.letters), values);
  visit(buffer.data());
}

void read_block(const sparse_model& /*compiled*/, const sparse_path& path, std::size_t index,
                std::span<const std::uint16_t> values, const auto& visit) {
  thread_local std::vector<std::uint16_t> buffer;
  grow(buffer, path.states(index).size());
  std::ranges::transform(path.states(index), buffer.begin(),
                         [&](std::uint16_t state) { return values[state]; });
  visit(buffer.data());
}

/// Finds the best path, and returns its log-probability. Consecutive blocks go through
/// `collect(result, letters, the values of their states)` in parallel, and then `consume` in order.
template <class Result>
double read_path(const model& hmm, const genome& source, const log_bias& bias,
                 std::span<const std::uint16_t> values, const auto& collect, const auto& consume) {
  constexpr std::size_t task_blocks = 32;
  const layout job{&source, chain_job::best_path};
  return with_compiled(hmm, job, [&]<class Compiled>(const Compiled& compiled) {
    const auto graph = compiled.weigh(hmm, {arithmetic::tropical}, bias);
    const typename Compiled::path path(graph);
    const block_list& blocks = graph.blocks();
    parallel_in_order(
        (blocks.block_count() + task_blocks - 1) / task_blocks, [&](std::size_t task) {
          Result result{};
          for (std::size_t block = task * task_blocks;
               block < std::min(blocks.block_count(), (task + 1) * task_blocks); ++block) {
            read_block(compiled, path, block, values, [&](const auto* each) {
              collect(result, job.letters(blocks[block]), each);
            });
          }
          return [&consume, result = std::move(result)] { consume(result); };
        });
    double total = 0;
    for (std::size_t chain = 0; chain < blocks.chain_count(); ++chain)
      total += path.log_total(chain);
    return total;
  });
}

template <class Value>
void write_path(const model& hmm, const genome& source, std::span<const std::uint16_t> values,
                std::span<Value> path) {
  if (has_rings(hmm, source)) {
    const unrolled_rings rings(source);
    std::vector<Value> longer(rings.lines().bases.size() + rings.lines().symbols.size());
    rings.read([&](const genome& lines) { write_path<Value>(hmm, lines, values, longer); });
    Value* to = path.data();
    for (std::size_t record = 0; record < source.records.size(); ++record) {
      const auto [first, end] = rings.turn(record);
      to = std::copy(longer.data() + first, longer.data() + end, to);
    }
    return;
  }
  read_path<std::monostate>(
      hmm, source, {}, values,
      [&](std::monostate, const contig& letters, const auto* each) {
        std::copy_n(each, letters.length, &path[letters.first]);
      },
      [](std::monostate) {});
}

}  // namespace

std::vector<double> log_likelihoods(const model& hmm, const genome& source) {
  return record_totals(hmm, source, [&](const auto& compiled) {
    return compiled.with_sums(hmm, [](const auto& graph) { return log_totals(graph); });
  });
}

std::vector<double> viterbi_scores(const model& hmm, const genome& source) {
  return record_totals(hmm, source, [&](const auto& compiled) {
    return log_totals(compiled.weigh(hmm, {arithmetic::tropical}));
  });
}

double decode_viterbi(const model& hmm, const genome& source, const segment_sink& sink,
                      const log_bias& bias) {
  const tags all(hmm);
  double total = 0;
  decode_with_rings(hmm, source, sink, [&](const genome& lines, const segment_sink& found) {
    segment_joiner joiner(found);
    total = read_path<std::vector<segment>>(
        hmm, lines, bias, all.of_states,
        [&](std::vector<segment>& runs, const contig& letters, const auto* each) {
          all.extend(runs, letters, each);
        },
        [&](const std::vector<segment>& runs) { joiner.add(runs); });
    joiner.finish();
  });
  return total;
}

void viterbi_states(const model& hmm, const genome& source, std::span<std::uint16_t> states) {
  std::vector<std::uint16_t> own(hmm.size());
  std::iota(own.begin(), own.end(), 0);
  write_path(hmm, source, own, states);
}

void viterbi_labels(const model& hmm, const genome& source, std::span<std::uint8_t> labels) {
  if (hmm.labels().size() > 256) throw error("{} labels do not fit in a byte", hmm.labels().size());
  write_path(hmm, source,
             std::vector<std::uint16_t>(hmm.label_of_states().begin(), hmm.label_of_states().end()),
             labels);
}

}  // namespace dnadice::hmm
