#include "dnadice/model/simulation.hpp"

#include <fmt/format.h>

#include <utility>

#include "dnadice/support/progress.hpp"

namespace dnadice {

std::string simulated_name(std::uint64_t draw, std::uint64_t draws, std::string_view role) {
  return fmt::format("simulated{}{}{}", draws == 1 ? "" : fmt::format("_{}", draw),
                     role.empty() ? "" : "_", role);
}

genome simulate_genome(const any_model& model, std::optional<std::uint64_t> length,
                       std::uint64_t draws, random_numbers& random,
                       std::vector<hmm::segment>& path) {
  std::vector<std::pair<std::string, std::string>> texts;
  const auto add_letters = [&](std::string_view letters) {
    check_stop();
    texts.back().second += letters;
  };
  const auto add_path = [&](std::span<const hmm::segment> runs) {
    for (const hmm::segment& run : runs) path.emplace_back(run).record = texts.size() - 1;
  };
  for (std::uint64_t draw = 1; draw <= draws; ++draw) {
    const auto begin_record = [&](std::string_view role) {
      texts.emplace_back(simulated_name(draw, draws, role), "");
    };
    model.simulate(length, random, {begin_record, add_letters, add_path});
  }
  return make_genome(texts, model.alphabet());
}

}  // namespace dnadice
