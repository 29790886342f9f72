// Times alignment beside parasail and WFA2, in CPU time on one thread.
//
//   bench_alignment align FILE...        every pair with traceback, under the default scores
//   bench_alignment search FILE...       the first record against each other one, in three modes
//   bench_alignment single FILE...       a call of best_alignment for each pair
//   bench_alignment polytope RANGE FILE...   the first pair's polytope of three counts
//
// RANGE is 'all', or inequalities in positive costs. BENCH_AVX2=1 keeps dnadice to AVX2.
// Needs libparasail-dev and libwfa2-dev.

#include <fmt/core.h>
#include <malloc.h>
#include <parasail.h>
#include <tbb/global_control.h>

#include <bindings/cpp/WFAligner.hpp>
#include <ctime>
#include <set>

#include "dnadice/align/aligner.hpp"
#include "dnadice/align/pairs.hpp"
#include "dnadice/align/parametric.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/simd/targets.hpp"

namespace {

using namespace dnadice;
using align::letter_pair;

const align::scores usual = align::scores::of(2, 3, 3, 2, 5);

/// The least CPU time of a few runs.
double seconds_of(const std::function<void()>& work) {
  const auto now = [] { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; };
  double least = 1e9;
  const double first = now();
  for (int runs = 0; now() - first < (runs < 2 ? 0.3 : 0.05); ++runs) {
    const double start = now();
    work();
    least = std::min(least, now() - start);
  }
  return least;
}

struct timed_kernel {
  std::string name;
  double seconds = 1e9;
};

/// parasail's fastest kernel, with its CIGAR, among those of these widths that score rightly.
timed_kernel fastest_parasail(std::span<const letter_pair> pairs,
                              std::span<const align::alignment> right,
                              std::initializer_list<int> widths) {
  parasail_matrix_t* const matrix = parasail_matrix_create("ACGT", 2, -3);
  timed_kernel best;
  for (const int bits : widths) {
    for (const char* schedule : {"striped", "scan", "diag"}) {
      const std::string name = fmt::format("nw_trace_{}_{}", schedule, bits);
      parasail_function_t* const kernel = parasail_lookup_function(name.c_str());
      bool agrees = true;
      const double seconds = seconds_of([&] {
        for (std::size_t k = 0; k < pairs.size(); ++k) {
          const char* const query = std::data(pairs[k].query);
          const char* const target = std::data(pairs[k].target);
          const auto n = static_cast<int>(pairs[k].query.size());
          const auto m = static_cast<int>(pairs[k].target.size());
          parasail_result_t* const result = kernel(query, n, target, m, 7, 2, matrix);
          agrees = agrees && parasail_result_is_saturated(result) == 0 &&
                   result->score == right[k].score;
          if (agrees)
            parasail_cigar_free(parasail_result_get_cigar(result, query, n, target, m, matrix));
          parasail_result_free(result);
        }
      });
      if (agrees && seconds < best.seconds) best = {name, seconds};
    }
  }
  parasail_matrix_free(matrix);
  return best;
}

std::int64_t penalty_of(letter_pair pair, const align::alignment& path) {
  return std::ssize(pair.query) + std::ssize(pair.target) - path.score;
}

/// WFA2 without heuristics, under the penalties that rank global alignments as the scores do.
double wfa_seconds(std::span<const letter_pair> pairs, std::span<const align::alignment> right) {
  // Its fastest mode needs memory in the square of the penalty.
  const bool small = penalty_of(pairs[0], right[0]) < 10'000;
  wfa::WFAlignerGapAffine aligner(
      5, 5, 3, wfa::WFAligner::Alignment,
      small ? wfa::WFAligner::MemoryHigh : wfa::WFAligner::MemoryUltralow);
  aligner.setHeuristicNone();
  return seconds_of([&] {
    for (std::size_t k = 0; k < pairs.size(); ++k) {
      const auto n = static_cast<int>(pairs[k].query.size());
      const auto m = static_cast<int>(pairs[k].target.size());
      aligner.alignEnd2End(std::data(pairs[k].query), n, std::data(pairs[k].target), m);
      if (small && -aligner.getAlignmentScore() != penalty_of(pairs[k], right[k]))
        throw error("WFA2 disagrees on pair {}", k + 1);
    }
  });
}

void time_aligner(const std::string& path) {
  const align::pair_list file({path}, {});
  std::vector<align::sequence_pair> owned(file.size());
  std::vector<letter_pair> pairs;
  double cells = 0;
  for (std::size_t k = 0; k < owned.size(); ++k) {
    owned[k] = file[k];
    pairs.push_back(owned[k].letters());
    cells += static_cast<double>(pairs[k].query.size() * pairs[k].target.size());
  }
  std::vector<align::alignment> found;
  std::string cigar;
  const double ours = seconds_of([&] {
    found = align::best_alignments(pairs, {usual});
    for (std::size_t k = 0; k < pairs.size(); ++k) cigar = align::cigar(found[k], pairs[k]);
  });
  fmt::print("{}: billion cells a second: dnadice {:.1f}", path, cells / ours / 1e9);
  const auto print_peer = [&](std::string_view name, double seconds) {
    fmt::print(", {} {:.2f} ({:.2f}x)", name, cells / seconds / 1e9, seconds / ours);
  };
  // Past these sizes, parasail needs gigabytes and WFA2 minutes.
  if (cells / static_cast<double>(pairs.size()) < 5e8) {
    const timed_kernel peer = fastest_parasail(pairs, found, {16, 32});
    print_peer("parasail " + peer.name, peer.seconds);
  }
  if (penalty_of(pairs[0], found[0]) < 100'000) print_peer("WFA2", wfa_seconds(pairs, found));
  fmt::print("\n");
}

/// parasail's fastest kernel with a reused profile, among those that score rightly.
timed_kernel fastest_profile(std::span<const letter_pair> pairs,
                             std::span<const std::int64_t> right, const std::string& family,
                             bool traced) {
  parasail_matrix_t* const matrix = parasail_matrix_create("ACGT", 2, -3);
  const char* const query = std::data(pairs[0].query);
  const auto n = static_cast<int>(pairs[0].query.size());
  parasail_profile_t* const profile = parasail_profile_create_sat(query, n, matrix);
  timed_kernel best;
  for (const std::string_view bits : {"sat", "16", "32"}) {
    for (const char* schedule : {"striped", "scan"}) {
      const std::string name =
          fmt::format("{}{}_{}_profile_{}", family, traced ? "_trace" : "", schedule, bits);
      parasail_pfunction_t* const kernel = parasail_lookup_pfunction(name.c_str());
      // In 8 bits, traceback against a long target takes minutes.
      bool agrees =
          kernel != nullptr && !(traced && bits == "sat" && pairs[0].target.size() > 100'000);
      const double seconds = seconds_of([&] {
        for (std::size_t k = 0; agrees && k < pairs.size(); ++k) {
          const char* const target = std::data(pairs[k].target);
          const auto m = static_cast<int>(pairs[k].target.size());
          parasail_result_t* const result = kernel(profile, target, m, 7, 2);
          agrees = parasail_result_is_saturated(result) == 0 && result->score == right[k];
          if (agrees && traced)
            parasail_cigar_free(parasail_result_get_cigar(result, query, n, target, m, matrix));
          parasail_result_free(result);
        }
      });
      if (agrees && seconds < best.seconds) best = {name, seconds};
    }
  }
  parasail_profile_free(profile);
  parasail_matrix_free(matrix);
  return best;
}

void time_search(const std::string& path) {
  const genome records = read_genome({path});
  std::vector<std::string> owned(records.records.size());
  for (std::size_t k = 0; k < owned.size(); ++k) owned[k] = letters(records, k);
  std::vector<letter_pair> pairs;
  double cells = 0;
  for (const std::string& target : std::span(owned).subspan(1)) {
    pairs.push_back({owned[0], target});
    cells += static_cast<double>(owned[0].size() * target.size());
  }
  for (const auto& family :
       {std::pair(align::mode::global, "nw"), std::pair(align::mode::semiglobal, "sg_dx"),
        std::pair(align::mode::local, "sw")}) {
    const align::scoring rules{usual, family.first};
    std::vector<std::int64_t> right;
    std::string cigar;
    const double scored = seconds_of([&] { right = align::best_scores(pairs, rules); });
    const double aligned = seconds_of([&] {
      const std::vector<align::alignment> found = align::best_alignments(pairs, rules);
      for (std::size_t k = 0; k < pairs.size(); ++k) cigar = align::cigar(found[k], pairs[k]);
    });
    for (const bool traced : {false, true}) {
      const double ours = traced ? aligned : scored;
      const timed_kernel peer = fastest_profile(pairs, right, family.second, traced);
      fmt::print("{}: billion cells a second: dnadice {:.1f}, {} {:.2f} ({:.2f}x)\n", path,
                 cells / ours / 1e9, peer.name, cells / peer.seconds / 1e9, peer.seconds / ours);
    }
  }
}

void time_single_calls(const std::string& path) {
  const align::pair_list file({path}, {});
  std::vector<align::sequence_pair> pairs(file.size());
  for (std::size_t k = 0; k < pairs.size(); ++k) pairs[k] = file[k];
  const align::scoring rules{usual};
  const double seconds = seconds_of([&] {
    for (const align::sequence_pair& pair : pairs) align::best_alignment(pair.letters(), rules);
  });
  fmt::print("{}: {:.2f} microseconds a call\n", path,
             1e6 * seconds / static_cast<double>(pairs.size()));
}

void time_polytope(const std::string& range, const std::string& path) {
  const align::sequence_pair owned = align::pair_list({path}, {})[0];
  const letter_pair pair = owned.letters();
  align::parametric_options options{{}, {3}};
  if (range != "all") options.costs = options.counts.range_of({&range, 1});
  std::vector<align::vertex> vertices;
  const double ours = seconds_of([&] { vertices = align::polytope_of(pair, options); });
  std::set<geometry::vector> facets;
  for (const align::vertex& each : vertices)
    facets.insert(each.cone.rays.begin(), each.cone.rays.end());
  const align::alignment right = align::best_alignment(pair, {usual});
  const timed_kernel call = fastest_parasail({&pair, 1}, {&right, 1}, {32});
  const double peer = call.seconds * static_cast<double>(vertices.size() + facets.size());
  const double two_counts = seconds_of([&] { align::polytope_of(pair, {{false, false}, {2}}); });
  fmt::print(
      "{}: {} vertices, {} facets: dnadice {:.4f} s, a call of {} for each {:.4f} s ({:.1f}x); two "
      "counts {:.4f} s\n",
      path, vertices.size(), facets.size(), ours, call.name, peer, peer / ours, two_counts);
}

}  // namespace

int main(int argc, char** argv) try {
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  // The peers' large tables stay mapped, so that they do not pay for fresh pages at every call.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT32_MAX);
  if (std::getenv("BENCH_AVX2") != nullptr) hwy::SetSupportedTargetsForTest(HWY_AVX2);
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool polytope = words.at(0) == "polytope";
  const auto time_file = words[0] == "search"   ? time_search
                         : words[0] == "single" ? time_single_calls
                                                : time_aligner;
  for (std::size_t k = polytope ? 2 : 1; k < words.size(); ++k)
    polytope ? time_polytope(words[1], words[k]) : time_file(words[k]);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
