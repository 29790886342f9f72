#include "dnadice/genes/roles.hpp"

#include <algorithm>

#include "dnadice/genes/genes.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::genes {
namespace {

bool forbids(const hmm::state_definition& state, std::string_view word) {
  return std::ranges::count(state.forbid, word) > 0;
}

[[noreturn]] void refuse_model(std::string_view lack) {
  throw error("this is no gene model: it has no {}; start from the built-in model 'genes'", lack);
}

}  // namespace

std::size_t state_named(const hmm::model& hmm, std::string_view name) {
  const auto found = std::ranges::find(hmm.states(), name, &hmm::state::name);
  if (found == hmm.states().end() || found->silent())
    refuse_model(fmt::format("state '{}' that emits one letter", name));
  return found - hmm.states().begin();
}

std::vector<std::size_t> codon_ends(const hmm::model& hmm, char strand) {
  const hmm::definition defined = hmm.definition();
  std::vector<std::size_t> ends;
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    const hmm::state& each = hmm.states()[i];
    if (each.strand == strand && forbids(defined.states[each.defined_by], "TAA")) ends.push_back(i);
  }
  if (ends.empty()) refuse_model("mirrored state that forbids TAA");
  return ends;
}

genetic_code code_of(const hmm::model& hmm) {
  const std::size_t i = hmm.states()[codon_ends(hmm, '+').front()].defined_by;
  return forbids(hmm.definition().states[i], "TGA") ? genetic_code::bacterial
                                                    : genetic_code::mycoplasma;
}

void set_code(hmm::definition& defined, genetic_code code) {
  for (hmm::state_definition& state : defined.states) {
    if (forbids(state, "TAA")) {
      std::erase(state.forbid, "TGA");
      if (code == genetic_code::bacterial) state.forbid.emplace_back("TGA");
    }
    if (state.name == "stop2" && code == genetic_code::mycoplasma)
      state.emit = hmm::fixed_word{"A"};
  }
}

}  // namespace dnadice::genes
