#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "dnadice/hmm/model/reachable.hpp"
#include "dnadice/hmm/model/settings.hpp"
#include "dnadice/hmm/model/spelling.hpp"
#include "dnadice/hmm/model_io.hpp"

namespace dnadice::hmm {
namespace {

bool fits_format_1(const definition& defined, std::size_t order) {
  constexpr std::size_t most_states_of_format_1 = 256;
  const auto plain = [&](const state_definition& own) {
    const auto* emission = std::get_if<emission_definition>(&own.emit);
    return emission && emission->order == order && emission->smooth == 0 && !own.mirror &&
           own.forbid.empty() && std::holds_alternative<std::monostate>(own.length);
  };
  const auto old = [](const auto& setting) {
    const auto key = std::ranges::find(setting_keys, setting.first, &setting_key::name);
    return key != setting_keys.end() && key->format == 1;
  };
  return defined.alphabet.is_dna() && defined.emissions.empty() &&
         defined.states.size() <= most_states_of_format_1 &&
         std::ranges::all_of(defined.states, plain) && std::ranges::all_of(defined.settings, old);
}

std::string rows_to_toml(std::span<const double> rows, std::size_t order, const spelling& letters) {
  std::string text;
  for (std::size_t context = 0; context < letters.words(order); ++context) {
    text += fmt::format("emit{} = {}\n",
                        order > 0 ? '.' + toml_key(letters.write({order, context})) : "",
                        toml_array(rows.subspan(context * letters.size(), letters.size())));
  }
  return text;
}

std::string symbols_to_toml(const std::vector<std::string>& symbols) {
  const std::string joined = fmt::format("{}", fmt::join(symbols, ""));
  return characters_of(joined) == symbols ? toml_string(joined) : toml_strings(symbols);
}

class model_writer {
 public:
  explicit model_writer(const model& hmm)
      : defined_(hmm.definition()),
        letters_(defined_.alphabet),
        order_(hmm.order()),
        first_format_(fits_format_1(defined_, order_)),
        unused_(defined_.states.size()) {
    for (const std::size_t i : unreachable_definitions(hmm)) unused_[i] = !first_format_;
  }

  std::string write() {
    put("format = {}\nkind = \"hmm\"\n", first_format_ ? 1 : 2);
    if (first_format_) put("order = {}\n", order_);
    const alphabet& symbols = defined_.alphabet;
    if (!symbols.is_dna()) put("alphabet = {}\n", symbols_to_toml(symbols.symbols));
    if (!symbols.missing.empty()) put("missing = {}\n", symbols_to_toml(symbols.missing));
    for (const auto& [key, value] : defined_.settings) {
      const double* number = std::get_if<double>(&value);
      if (number || std::get<bool>(value))
        put("{} = {}\n", key, number ? fmt::format("{}", *number) : "true");
    }
    if (!defined_.freeze.empty()) put("freeze = {}\n", toml_strings(defined_.freeze));
    if (!defined_.tie.empty()) {
      put("tie = [\n");
      for (const auto& group : defined_.tie) put("  {},\n", toml_strings(group));
      put("]\n");
    }
    for (std::size_t i = 0; i < defined_.states.size(); ++i)
      put_state(defined_.states[i], unused_[i]);
    for (const auto& [name, emission] : defined_.emissions) {
      put("\n[emission.{}]\n", toml_key(name));
      put_emission(emission);
    }
    return std::move(text_);
  }

 private:
  template <class... Args>
  void put(fmt::format_string<Args...> text, Args&&... args) {
    text_ += fmt::format(text, std::forward<Args>(args)...);
  }

  void put_state(const state_definition& own, bool unused) {
    put("\n[[state]]\nname = {}\n", toml_string(own.name));
    if (own.label != own.name) put("label = {}\n", toml_string(own.label));
    if (own.mirror) put("mirror = true\n");
    if (unused) put("unused = true\n");
    if (first_format_ || own.start > 0) put("start = {}\n", toml_number(own.start));
    std::vector<std::string> next;
    for (const auto& [target, probability] : own.next) {
      if (probability > 0 || !first_format_)
        next.push_back(fmt::format("{} = {}", toml_key(target), toml_number(probability)));
    }
    put("next = {{ {} }}\n", fmt::join(next, ", "));
    if (own.end) put("end = {}\n", toml_number(*own.end));
    if (const auto* table = std::get_if<std::vector<double>>(&own.length))
      put("length = {}\n", toml_array(*table));
    if (const auto* shaped = std::get_if<shaped_length>(&own.length)) {
      put("length = {{ least = {}, mean = {}, shape = {} }}\n", shaped->least,
          toml_number(shaped->mean), shaped->shape);
    }
    if (!own.forbid.empty()) put("forbid = {}\n", toml_strings(own.forbid));
    std::visit([&](const auto& emit) { put_emission(emit); }, own.emit);
  }

  /// Format 2 has the rows of the lowest order that says the same.
  void put_emission(const emission_definition& emission) {
    const std::vector<double>& rows = emission.rows;
    std::size_t order = first_format_ ? emission.order : 0;
    while (!std::equal(rows.begin() + static_cast<std::ptrdiff_t>(letters_.words(order + 1)),
                       rows.end(), rows.begin()))
      ++order;
    if (!first_format_ && emission.order > 0) put("order = {}\n", emission.order);
    if (emission.smooth > 0) put("smooth = {}\n", toml_number(emission.smooth));
    text_ += rows_to_toml(rows, order, letters_);
  }
  void put_emission(const shared_emission& shared) { put("emit = {}\n", toml_string(shared.name)); }
  void put_emission(const fixed_word& word) { put("word = {}\n", toml_string(word.pattern)); }
  void put_emission(silence) { put("silent = true\n"); }
  void put_emission(const motif& columns) {
    put("motif = [\n");
    for (std::size_t at = 0; at < columns.rows.size(); at += letters_.size())
      put("  {},\n", toml_array(std::span(columns.rows).subspan(at, letters_.size())));
    put("]\n");
  }

  definition defined_;
  spelling letters_;
  std::size_t order_;
  bool first_format_;
  std::vector<bool> unused_;
  std::string text_;
};

}  // namespace

std::string emissions_to_toml(const emission_definition& emission, const alphabet& symbols) {
  return rows_to_toml(emission.rows, emission.order, spelling(symbols));
}

std::string to_toml(const model& hmm) { return model_writer(hmm).write(); }

}  // namespace dnadice::hmm
