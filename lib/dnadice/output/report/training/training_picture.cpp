#include "dnadice/output/report/training/training_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dnadice/counts/table.hpp"
#include "dnadice/hmm/describe.hpp"
#include "dnadice/output/report/training/state_diagram.hpp"
#include "dnadice/output/report/training/state_groups.hpp"

namespace dnadice::output::report {
namespace {

constexpr std::size_t most_symbols_drawn = 64;

struct curve {
  std::span<const double> objectives;
  std::string group;  ///< Curves of one group share a colour.
  bool chosen;
};

/// Gains shrink by orders of magnitude, so the axis is logarithmic in the distance from the best.
figure likelihood_curves(std::span<const curve> curves) {
  double best = -HUGE_VAL;
  for (const curve& each : curves) {
    for (const double objective : each.objectives) best = std::max(best, objective);
  }
  const auto height_of = [&](double objective) { return -std::log10(1 + best - objective); };
  std::vector<polygon> lines;
  std::vector<legend_entry> legend;
  xy corner{2, -1};
  for (const curve& each : curves) {
    polygon& line = lines.emplace_back();
    for (double pass = 0; const double objective : each.objectives) {
      if (++pass; std::isfinite(objective)) line.push_back({pass, height_of(objective)});
    }
    for (const xy& point : line)
      corner = {std::max(corner.x, point.x), std::min(corner.y, point.y)};
    if (legend.empty() || legend.back().label != each.group)
      legend.push_back(
          {each.group, legend_entry::line, stroke(palette[legend.size() % palette.size()], 1.2)});
  }
  const std::string chosen_style = stroke(ink, 2.2);
  if (curves.size() == 1) legend.clear();
  legend.push_back(
      {curves.size() == 1 ? "the run" : "the run chosen", legend_entry::line, chosen_style});
  axis below = log_axis("Objective, from the best", 0, -1.03 * corner.y);
  for (tick& each : below.ticks) {
    each = each.value == 0 ? tick{0, "0"}
                           : tick{-std::log10(1 + std::pow(10, each.value)), "−" + each.label};
  }
  below = {below.title, -below.high, 0.03 * below.high, below.ticks};
  chart drawn("Likelihood of each run", linear_axis("Pass over the data", 0, corner.x, 1), below,
              legend);
  for (const bool chosen : {false, true}) {
    for (std::size_t k = 0; k < curves.size(); ++k) {
      if (curves[k].chosen != chosen || lines[k].empty()) continue;
      const std::string style =
          chosen ? chosen_style
                 : std::ranges::find(legend, curves[k].group, &legend_entry::label)->style;
      drawn.line(drawn.at(lines[k]), style);
      drawn.dot(drawn.at(lines[k].back()), 1.2, style);
    }
  }
  return drawn.finish();
}

/// Longer contexts are averaged down to their last two letters.
figure emission_map(const hmm::model& fitted, const std::vector<std::string>& names, bool is_dice) {
  const std::size_t shown = std::min<std::size_t>(fitted.order(), 2);
  named_matrix cells{is_dice ? "Die" : "State", shown > 0 ? "Letter, after its context" : "Letter",
                     names, counts::all_words(shown + 1)};
  const std::size_t words = cells.columns.size();
  cells.values.resize(names.size() * words);
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (std::size_t at = 0; at < (4U << (2 * fitted.order())); ++at)
      cells.values[i * words + at % words] +=
          fitted.emit(i, at / 4, at % 4) * words / ((4U << (2 * fitted.order())));
  }
  return heat_map("Emissions", cells, shown < fitted.order() ? "Mean probability" : "Probability");
}

figure weight_bars(const hmm::model& dice, const std::vector<std::string>& names) {
  const double largest = std::ranges::max(std::span(dice.parameters()).first(dice.size()));
  chart bars("Weights", category_axis("Die", names), linear_axis("Weight", 0, 1.05 * largest));
  for (std::size_t k = 0; k < dice.size(); ++k)
    bars.shape(bars.at(box{{k + 0.15, 0}, {k + 0.85, dice.start(k)}}.corners()), fill(palette[0]));
  return bars.finish();
}

figure model_choice(const em::search_result& search, const std::string& unit) {
  const auto cost = [&](const em::finalist& each) {
    return search.hold_out ? -each.held_out : each.bic;
  };
  polygon points;
  for (const em::finalist& each : search.finalists) {
    const double loss = cost(each) - cost(search.finalists[search.chosen]);
    if (std::isfinite(loss)) points.push_back({1.0 * search.runs[each.run].size, loss});
  }
  const xy chosen{1.0 * search.runs[search.result].size, 0};
  const box range = bounds(points.empty() ? polygon{chosen} : points).padded(0.06);
  const std::array<legend_entry, 2> legend{
      {{"best run of each size", legend_entry::dot, fill(palette[0])},
       {"chosen", legend_entry::dot, fill(palette[1])}}};
  chart drawn(
      "Model choice", linear_axis("Number of " + unit, range.low.x, range.high.x, 1, 12),
      linear_axis(search.hold_out ? "Held-out log-likelihood below the best" : "BIC above the best",
                  range.low.y, range.high.y),
      legend);
  drawn.line(drawn.at(points), stroke(palette[0], 1.2));
  for (const xy& point : points) drawn.dot(drawn.at(point), 3.5, legend[0].style);
  drawn.dot(drawn.at(chosen), 5.5, legend[1].style);
  return drawn.finish();
}

/// It has no column for what the model cannot say, such as CpG without context.
std::string state_table(const hmm::model& fitted, bool is_dice) {
  const std::vector<hmm::state_description> states = hmm::describe(fitted).states;
  const bool is_dna = fitted.alphabet().is_dna();
  const bool has_cpg = is_dna && fitted.order() > 0;
  const bool has_lengths = !is_dice && std::ranges::any_of(states, [](const auto& each) {
    return !std::isnan(each.mean_length);
  });
  std::vector<std::string> headings{is_dice ? "Die" : "State", "Share (%)"};
  if (has_lengths) headings.emplace_back("Mean length");
  if (is_dna) headings.emplace_back("GC (%)");
  if (has_cpg) headings.emplace_back("CpG obs./exp.");
  headings.emplace_back("Label");
  sortable_table table("states", headings);
  const auto known = [](double value, int digits) {
    return std::isnan(value) ? "" : std::isinf(value) ? "∞" : grouped(value, digits);
  };
  for (const hmm::state_description& each : states) {
    std::vector<std::string> cells{each.name, known(100 * each.share, 2)};
    if (has_lengths) cells.push_back(known(each.mean_length, 1));
    if (is_dna) cells.push_back(known(100 * each.composition.gc, 1));
    if (has_cpg) cells.push_back(known(each.composition.cpg_ratio, 2));
    const bool silent = each.composition.letters.empty();
    if (silent) std::fill(cells.begin() + 1, cells.end(), "");
    cells.push_back(silent ? "(silent)" : each.label);
    table.add(cells);
  }
  if (is_dice || has_lengths) return table.element();
  return table.element() +
         paragraph(
             "The moves were set to place boundaries, so they imply no mean lengths. The "
             "report of a decoding measures those.");
}

/// The runs that saw the same data, and so can be compared.
std::span<const em::run> rivals_of(const em::search_result& search) {
  return std::span(search.runs).first(search.runs.size() - search.hold_out);
}

std::size_t chosen_run(const em::search_result& search) {
  return search.finalists.empty() ? search.result : search.finalists[search.chosen].run;
}

std::string run_table(const em::search_result& search) {
  sortable_table table("runs", {"Run", "Objective", "Chosen", "Converged", "Size", "Passes"});
  for (std::size_t k = 0; const em::run& run : rivals_of(search)) {
    table.add({std::to_string(k + 1), run.objectives.empty() ? "" : grouped(run.objective, 2),
               k == chosen_run(search) ? "yes" : "", run.converged ? "yes" : "no",
               std::to_string(run.size), std::to_string(run.objectives.size())});
    ++k;
  }
  if (!search.hold_out) return table.element();
  return table.element() +
         paragraph(fmt::format("These saw four fifths of the data. Run {} was then refitted to all "
                               "of it, so its last objective, {}, is not comparable with theirs.",
                               chosen_run(search) + 1,
                               grouped(search.runs[search.result].objective, 2)));
}

/// Whether it converged, and which size was chosen and why.
std::string outcome_sentence(const em::search_result& search, std::string_view unit) {
  const em::run& run = search.runs[search.result];
  const std::size_t passes = run.objectives.size();
  std::string text = passes == 0
                         ? "The model was not trained"
                         : fmt::format("Training {} after {} pass{}",
                                       run.converged ? "converged" : "stopped without converging",
                                       grouped(passes), passes == 1 ? "" : "es");
  if (search.finalists.size() > 1) {
    const auto [fewest, most] = std::ranges::minmax(rivals_of(search), {}, &em::run::size);
    return text +
           fmt::format("; of {} to {} {}, {} had the {}.", fewest.size, most.size, unit, run.size,
                       search.hold_out
                           ? "highest likelihood on held-out data, and was refitted to all the data"
                           : "lowest BIC, and was chosen");
  }
  if (const std::size_t runs = rivals_of(search).size(); runs > 1)
    text += fmt::format(", in the best of {} runs", runs);
  return text + fmt::format("; the number of {}{} was given, not chosen.", unit,
                            run.size > 0 ? fmt::format(", {},", grouped(run.size)) : "");
}

/// A button that saves it, and its text if that is short.
std::string model_section(std::string_view model_file) {
  constexpr std::size_t longest_shown = 200'000;
  const std::string data = packed(model_file);
  if (data.size() > page_budget / 2) return notice("The model file is too large for the page.");
  return fmt::format("<p><button class=\"save\">Save the model</button></p>\n{}{}",
                     hidden_data(R"(class="model")", data),
                     model_file.size() <= longest_shown ? preformatted(model_file)
                                                        : notice("The file is too long to show."));
}

std::vector<std::string> names_of(const hmm::model& model) {
  std::vector<std::string> names;
  for (const hmm::state& each : model.states()) names.push_back(each.name);
  return names;
}

/// What a kind of model adds to the picture of its search.
struct model_figures {
  std::string unit = "states";
  std::vector<figure> panels = {};
  std::string tables = {};
};

picture draw_search(const em::search_result& search, std::string_view model_file,
                    model_figures own) {
  std::vector<curve> curves;
  for (const em::run& run : rivals_of(search))
    curves.push_back({run.objectives, fmt::format("{} {}", run.size, own.unit),
                      curves.size() == chosen_run(search)});
  own.panels.insert(own.panels.begin(), likelihood_curves(curves));
  if (search.finalists.size() > 1) own.panels.push_back(model_choice(search, own.unit));
  const std::string body = paragraph(outcome_sentence(search, own.unit)) + gallery(own.panels) +
                           own.tables + heading("Runs") + run_table(search) +
                           heading("Model file") + model_section(model_file);
  return {arranged(own.panels, "Training"), {"Training", body, {"training/save.js"}}};
}

/// Whether its tables can all be shown by the contexts before a base.
bool has_plain_contexts(const hmm::model& fitted) {
  return fitted.alphabet().is_dna() && fitted.silent_states().empty() &&
         std::ranges::none_of(fitted.tables(), &hmm::emission_table::looks_ahead);
}

}  // namespace

picture draw_training(const em::search_result& search, std::string_view model_file) {
  return draw_search(search, model_file, {});
}

picture draw_training(const em::search_result& search, std::string_view model_file,
                      const hmm::model& result) {
  const state_groups groups = group_states(result);
  model_figures own{.panels = {state_diagram(moves_between(groups, result), groups.labels)}};
  if (!groups.rule.empty()) {
    own.panels[0].title = "Moves between groups of states";
    own.tables = notice(fmt::format(
        "The figures group the {} states {}. Each state weighs by how often it is visited.",
        grouped(result.size()), groups.rule));
  }
  if (groups.rule.empty() && has_plain_contexts(result)) {
    own.panels.push_back(emission_map(result, groups.names, false));
  } else if (result.alphabet().size() <= most_symbols_drawn) {
    own.panels.push_back(heat_map("Emissions", letters_of(groups, result), "Share of the letters"));
  } else {
    own.tables += notice(fmt::format("The {} symbols are too many to draw their emissions.",
                                     grouped(result.alphabet().size())));
  }
  own.tables += heading("The model") + state_table(result, false);
  return draw_search(search, model_file, own);
}

picture draw_training(const em::search_result& search, std::string_view model_file,
                      const dice::mixture& result) {
  const std::vector<std::string> names = names_of(result.dice);
  return draw_search(search, model_file,
                     {"dice",
                      {weight_bars(result.dice, names), emission_map(result.dice, names, true)},
                      heading("The model") + state_table(result.dice, true)});
}

picture draw_training(const em::search_result& search, std::string_view model_file,
                      const align::pair_model& result) {
  const std::vector<std::string> states{"match", "insert", "delete"};
  named_matrix moves{"From", "To", states, states};
  for (const grid::state from : grid::all_states) {
    for (const grid::state to : grid::all_states) moves.values.push_back(result.next(from, to));
  }
  const auto paired = result.probabilities().subspan(align::pair_model::pair_at(0, 0), 16);
  const named_matrix pairs{"Query",
                           "Target",
                           counts::all_words(1),
                           counts::all_words(1),
                           {paired.begin(), paired.end()}};
  return draw_search(search, model_file,
                     {.panels = {state_diagram(moves, states),
                                 heat_map("Emissions of a match", pairs, "Probability")}});
}

}  // namespace dnadice::output::report
