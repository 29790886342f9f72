#include "dnadice/hmm/islands/adapt.hpp"

#include <algorithm>

#include "dnadice/em/iterate.hpp"
#include "dnadice/hmm/describe.hpp"
#include "dnadice/hmm/islands/background.hpp"
#include "dnadice/sequence/cpg.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

double emitted_gc(const model& hmm) {
  const std::vector<double> shares = stationary_shares(hmm);
  double gc = 0;
  for (std::size_t i = 0; i < hmm.size(); ++i) gc += shares[i] * composition_of(hmm, i).gc;
  return gc;
}

/// Stays finite for a model or a sequence without some of the letters.
double gc_odds(double gc) {
  const double share = std::clamp(gc, 0.01, 0.99);
  return share / (1 - share);
}

}  // namespace

model adapt(model hmm, const genome& source) {
  if (!hmm.alphabet().is_dna()) throw error("only a model of DNA can be adapted to a genome");
  if (hmm.setting("own_background") == 1) {
    const std::optional<background> own = background_of(source, source.contigs);
    if (!own || !own->is_weakly_depleted()) return hmm;
    return model_against(*own, hmm, hmm.label_index("island"));
  }
  cpg_counts whole;
  for (const contig& chain : source.contigs) whole += count_known(source, chain);
  if (whole.length == 0) return hmm;
  const double factor =
      gc_odds(whole.gc_share()) /
      gc_odds(hmm.setting("genome_gc") ? *hmm.setting("genome_gc") : emitted_gc(hmm));
  std::vector<double> parameters = hmm.parameters();
  const std::vector<std::size_t> places = hmm.entries("emit");
  const std::span<double> rows =
      std::span(parameters).subspan(places.empty() ? 0 : places[0], places.size());
  for (std::size_t at = 0; at < rows.size(); at += 4) {
    rows[at + 1] *= factor;
    rows[at + 2] *= factor;
  }
  em::normalise_rows(rows, std::vector<std::size_t>(rows.size() / 4, 4));
  definition defined = hmm.with_parameters(std::move(parameters)).definition();
  for (auto& [key, value] : defined.settings) {
    if (key == "genome_gc") value = whole.gc_share();
  }
  return model(std::move(defined));
}

}  // namespace dnadice::hmm
