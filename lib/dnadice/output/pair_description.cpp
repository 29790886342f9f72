#include "dnadice/output/pair_description.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "dnadice/align/pair_hmm/pair_chain.hpp"

namespace dnadice::output {

std::string pair_description_text(const align::pair_model& model) {
  const align::pair_description found = align::describe(model);
  std::string text = "state          share  mean length     GC\n";
  for (const grid::state kind : grid::all_states) {
    text += fmt::format("{:9}  {:9.4g}  {:11.6g}  {:5.3f}\n", align::pair_model::state_names[kind],
                        found.share[kind], found.mean_length[kind], found.gc[kind]);
  }
  return text + fmt::format("\nidentity {:.4g}, transitions/transversions {:.4g}\n", found.identity,
                            found.transition_ratio);
}

std::string pair_description_json(const align::pair_model& model) {
  const align::pair_description found = align::describe(model);
  nlohmann::ordered_json all{{"kind", "pair"},
                             {"identity", found.identity},
                             {"transition_transversion_ratio", found.transition_ratio}};
  for (const grid::state kind : grid::all_states) {
    all["states"].push_back({{"name", align::pair_model::state_names[kind]},
                             {"stationary_share", found.share[kind]},
                             {"mean_length", found.mean_length[kind]},
                             {"gc", found.gc[kind]}});
  }
  return all.dump(2) + '\n';
}

}  // namespace dnadice::output
