// Times the library and a textbook loop on a genome in memory. chain.py runs it beside hmmlearn.
//
// usage: bench_chain GENOME THREADS JOB[,JOB...] MODEL...
// Prints: model, job, million bases a CPU second, the same a second of wall time, a check value.

#include <fmt/core.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <ctime>
#include <functional>
#include <map>
#include <numeric>
#include <ranges>

#include "dnadice/hmm/model_io.hpp"
#include "dnadice/hmm/posterior.hpp"
#include "dnadice/hmm/training/expectation.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/sequence/reader.hpp"
#include "dnadice/support/simd/targets.hpp"

using namespace dnadice;

namespace {

/// The scaled algorithms of Rabiner (1989) for order 0, with the number of states compiled in.
template <std::size_t K>
class textbook {
 public:
  textbook(const hmm::model& model, const std::vector<std::uint8_t>& bases) : bases_(bases) {
    for (std::size_t i = 0; i < K; ++i) {
      start_[i] = model.start(i);
      for (std::size_t j = 0; j < K; ++j) next_[i][j] = model.next(i, j);
      for (std::size_t base = 0; base < 4; ++base) emit_[base][i] = model.emit(i, 0, base);
    }
  }

  double run(std::string_view job) {
    if (job == "likelihood") return forward([](const row&) {});
    return job == "viterbi" ? viterbi() : forward_backward(job == "baum-welch");
  }

 private:
  using row = std::array<double, K>;

  double forward(const auto& keep) const {
    row alpha = start_;
    double log_total = 0;
    for (const std::uint8_t base : bases_) {
      for (std::size_t j = 0; j < K; ++j) alpha[j] *= emit_[base][j];
      const double sum = std::accumulate(alpha.begin(), alpha.end(), 0.0);
      for (double& weight : alpha) weight /= sum;
      log_total += std::log(sum);
      keep(alpha);
      row after{};
      for (std::size_t i = 0; i < K; ++i) {
        for (std::size_t j = 0; j < K; ++j) after[j] += alpha[i] * next_[i][j];
      }
      alpha = after;
    }
    return log_total;
  }

  double forward_backward(bool count_transitions) {
    alphas_.clear();
    forward([&](const row& alpha) { alphas_.push_back(alpha); });
    std::array<row, K> moves{};
    std::array<row, 4> letters{};
    row beta;
    beta.fill(1);
    for (std::size_t t = bases_.size() - 1; t > 0; --t) {
      row ahead;
      row before{};
      for (std::size_t j = 0; j < K; ++j) letters[bases_[t]][j] += alphas_[t][j] * beta[j];
      for (std::size_t j = 0; j < K; ++j) ahead[j] = beta[j] * emit_[bases_[t]][j];
      for (std::size_t i = 0; i < K; ++i)
        before[i] = std::inner_product(ahead.begin(), ahead.end(), next_[i].begin(), 0.0);
      const double scale =
          1 / std::inner_product(before.begin(), before.end(), alphas_[t - 1].begin(), 0.0);
      for (std::size_t i = 0; i < K; ++i) {
        beta[i] = before[i] * scale;
        for (std::size_t j = 0; j < K && count_transitions; ++j)
          moves[i][j] += alphas_[t - 1][i] * scale * ahead[j];
      }
    }
    return letters[0][0] + moves[0][0];
  }

  double viterbi() {
    const auto logs = [](auto rows) {
      for (row& each : rows)
        std::ranges::transform(each, each.begin(), [](double p) { return std::log(p); });
      return rows;
    };
    const auto next = logs(next_);
    const auto emit = logs(emit_);
    row score = logs(std::array<row, 1>{start_})[0];
    sources_.resize(bases_.size());
    for (std::size_t t = 0; t < bases_.size(); ++t) {
      row after;
      for (std::size_t j = 0; j < K; ++j) {
        std::size_t best = 0;
        for (std::size_t i = 1; i < K; ++i)
          best = score[i] + next[i][j] > score[best] + next[best][j] ? i : best;
        after[j] = (t == 0 ? score[j] : score[best] + next[best][j]) + emit[bases_[t]][j];
        sources_[t][j] = best;
      }
      score = after;
    }
    double sum = 0;
    std::size_t state = std::ranges::max_element(score) - score.begin();
    for (std::size_t t = bases_.size(); t-- > 0; state = sources_[t][state])
      sum += static_cast<double>(state);
    return sum;
  }

  const std::vector<std::uint8_t>& bases_;
  row start_{};
  std::array<row, K> next_{};
  std::array<row, 4> emit_{};
  std::vector<row> alphas_;
  std::vector<std::array<std::uint8_t, K>> sources_;
};

void report(std::string_view model, std::string_view job, double bases,
            const std::function<double()>& work) {
  double cpu = HUGE_VAL;
  double wall = HUGE_VAL;
  double check = 0;
  for (int run = 0; run < 3; ++run) {
    const std::clock_t cpu_start = std::clock();
    const auto wall_start = std::chrono::steady_clock::now();
    check = work();
    wall = std::min(
        wall, std::chrono::duration<double>(std::chrono::steady_clock::now() - wall_start).count());
    cpu = std::min(cpu, static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC);
  }
  fmt::print("{}\t{}\t{:.4g}\t{:.4g}\t{}\n", model, job, bases / cpu / 1e6, bases / wall / 1e6,
             check);
}

template <std::size_t K = 2>
void time_textbook(const std::string& name, const hmm::model& model, const genome& source,
                   const std::string& job) {
  if (model.size() != K || model.order() != 0) {
    if constexpr (K < 32) time_textbook<2 * K>(name, model, source, job);
    return;
  }
  std::vector<std::uint8_t> bases(std::min<std::uint64_t>(source.bases.size(), 2'000'000 / K));
  for (std::size_t t = 0; t < bases.size(); ++t) bases[t] = source.bases[t];
  textbook<K> loop(model, bases);
  report(name, "textbook-" + job, bases.size(), [&] { return loop.run(job); });
}

void time_job(const std::string& name, const hmm::model& model, const genome& source,
              const std::string& job) {
  if (job.starts_with("textbook-"))
    return time_textbook(name, model, source, job.substr(job.find('-') + 1));
  std::vector<std::uint8_t> path(job == "viterbi" ? source.bases.size() : 0);
  std::vector<std::uint16_t> states(model.labels().size() > 256 ? path.size() : 0);
  const std::map<std::string, std::function<double()>> jobs{
      {"likelihood", [&] { return hmm::log_likelihoods(model, source)[0]; }},
      {"viterbi",
       [&] {
         states.empty() ? hmm::viterbi_labels(model, source, path)
                        : hmm::viterbi_states(model, source, states);
         return path.back();
       }},
      {"baum-welch", [&] { return hmm::counter(model, source)(model).log_likelihood; }},
      {"posterior", [&] {
         double mass = 0;
         hmm::binned_posteriors(model, source, 0, 100, [&](auto bins) {
           for (const hmm::segment& bin : bins) mass += bin.mass;
         });
         return mass;
       }}};
  report(name, job, source.bases.size(), jobs.at(job));
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const genome source = read_genome({words.at(0)});
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism,
                                    std::stoi(words.at(1)));
  if (std::getenv("BENCH_AVX2") != nullptr) hwy::SetSupportedTargetsForTest(HWY_AVX2);
  for (const std::string& name : words | std::views::drop(3)) {
    for (const auto job : std::views::split(words.at(2), ','))
      time_job(name, hmm::load_model(name), source, {job.begin(), job.end()});
  }
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
