// Whatever training writes is read again, bit for bit.

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "catch.hpp"
#include "dnadice/align/pairs.hpp"
#include "dnadice/em/count_file.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/model/training.hpp"
#include "dnadice/support/progress.hpp"

using namespace dnadice;

namespace {

/// Ties, an end, a silent state, lengths, and smoothing.
constexpr std::string_view structured_model = R"(format = 2
kind = "hmm"
order = 0
tie = [["plain.emit.A", "plain.emit.T"]]
[[state]]
name = "plain"
label = "x"
start = 1
next = { plain = 0.9, fork = 0.09 }
end = 0.01
emit = [0.3, 0.2, 0.2, 0.3]
[[state]]
name = "fork"
silent = true
next = { rich = 0.5, short = 0.5 }
[[state]]
name = "rich"
label = "y"
order = 2
smooth = 5
length = { least = 2, mean = 9, shape = 2 }
next = { plain = 0.9 }
end = 0.1
emit = [0.2, 0.3, 0.3, 0.2]
[[state]]
name = "short"
label = "y"
length = [0.5, 0.25, 0.25]
next = { plain = 1 }
emit = [0.4, 0.1, 0.1, 0.4]
)";

struct scratch_file {
  std::string path = std::filesystem::temp_directory_path() / fmt::format("dnadice-{}", getpid());
  ~scratch_file() { std::filesystem::remove(path); }
};

model_ptr model_of(std::string_view text) { return open_model(model_value::parse(text, "saved")); }

genome skewed_records(random_numbers& random) {
  std::vector<std::pair<std::string, std::string>> records;
  for (const char* name : {"a", "b", "c"}) {
    std::vector<double> odds{0, 0, 0, 0, 0.02};
    for (int base = 0; base < 4; ++base) odds[base] = std::max(0.0, random.uniform() - 0.15);
    std::string letters = "ACGT";
    while (letters.size() < 40 || random.uniform() < 0.99) letters += "ACGTR"[random.pick(odds)];
    records.emplace_back(name, letters);
  }
  return make_genome(records);
}

void check_files(const any_model& model, const dataset& data, const hmm::labelling& known,
                 const em::training_options& settings) {
  const model_ptr loaded = model_of(model.to_toml());
  CHECK(loaded->to_toml() == model.to_toml());
  CHECK(loaded->count_layout().model == model.count_layout().model);

  const em::shard_counts counted = count_shard(model, data, "\xff \"odd\"\n", known, settings);
  const scratch_file file;
  std::ofstream(file.path) << em::count_file_text(counted);
  const em::shard_counts again = em::read_count_file(file.path);
  CHECK(again.found.labelled.uses == counted.found.labelled.uses);
  CHECK(again.found.unlabelled.uses == counted.found.unlabelled.uses);
  CHECK(em::count_file_text(sum_shards(*loaded, {again}, settings)) ==
        em::count_file_text(counted));
}

}  // namespace

TEST_CASE("the models and counts of any training on records load again") {
  const int seed = GENERATE(range(0, 48));
  CAPTURE(seed);
  random_numbers random(seed);
  const genome source = skewed_records(random);
  const auto below = [&](int limit) { return static_cast<std::size_t>(random.uniform() * limit); };
  training_job job{{{.method = static_cast<em::method>(seed % 4),
                     .iterations = 1 + below(12),
                     .pseudocount = below(2) == 0 ? 0 : 0.5,
                     .symmetric = below(4) == 0},
                    1 + below(2)}};
  if (job.search.training.method == em::method::conditional || below(3) == 0)
    job.labels.sources = {{"known", {{"a", 0, 15, "x"}, {"b", 10, 30, "y"}}}};
  const fresh_start own{.fewest = 2 + below(2),
                        .order = below(4),
                        .window = seed % 3 == 1 ? std::optional<std::uint64_t>(20) : std::nullopt};
  const trained_model trained =
      seed % 3 == 2 ? train({model_of(structured_model)}, source, job) : train(own, source, job);
  check_files(*trained.model, source, job.labels, job.search.training);
}

TEST_CASE("so do those of a pair HMM") {
  const dataset pairs = align::pair_list({DNADICE_TEST_DATA "/trna.fa"}, {});
  const em::training_options settings{.iterations = 30, .pseudocount = GENERATE(0.0, 1.0)};
  check_files(*train({open_model("pair")}, pairs, {{settings}}).model, pairs, {}, settings);
}

TEST_CASE("a stopped search goes on from its checkpoint to the model of an unbroken one") {
  const dataset pairs = align::pair_list({DNADICE_TEST_DATA "/trna.fa"}, {});
  const model_ptr start = open_model("pair");
  const scratch_file file;
  training_job job{{{.method = em::method::baum_welch, .iterations = 6}, 2}, {}, {file.path}};
  {
    std::stop_source source;
    int passes = 0;
    const auto on_progress = [&](std::string_view) {
      if (++passes == 8) source.request_stop();
    };
    const job_scope scope({source.get_token(), on_progress});
    CHECK_THROWS_AS(train({start}, pairs, job), stopped);
  }
  int passes_left = 0;
  const job_scope scope({.on_progress = [&](std::string_view) { ++passes_left; }});
  job.checkpoint.resume = true;
  const trained_model resumed = train({start}, pairs, job);
  CHECK(passes_left == 4);
  const trained_model unbroken = train({start}, pairs, {job.search});
  CHECK(resumed.model->to_toml() == unbroken.model->to_toml());
  CHECK(resumed.search.runs[1].objectives == unbroken.search.runs[1].objectives);
}
