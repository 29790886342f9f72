// Expands a definition into states that emit one letter or none.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "dnadice/hmm/model/structure.hpp"

namespace dnadice::hmm {
namespace {

/// A state at one end of an edge, with its factor of the edge's weight.
struct port {
  std::uint32_t state;
  std::size_t factor;
};

/// The states of one node.
struct expanded_node {
  std::uint32_t first = outside;
  std::vector<port> exits = {};
};

class expander {
 public:
  explicit expander(model_structure& shape) : shape_(shape), moves_(2 * shape.size()) {
    list_moves();
    for (std::size_t node = 0; node < moves_.size(); ++node) {
      const bool exists = node < shape.size() || defined(node).mirror;
      nodes_.push_back(exists ? add_node(node) : expanded_node{});
    }
    connect_nodes();
    std::ranges::sort(edges_);
    for (const auto& [from, to, first, second] : edges_) {
      shape.edges.push_back({from, to});
      shape.edge_factors.emplace_back(first, second);
    }
    shape.weight_count = shape.edges.size();
    for (emission_table& table : shape.tables) {
      table.first = shape.weight_count;
      shape.weight_count += shape.letters.words(table.order + 1);
      shape.order = std::max(shape.order, table.order);
    }
  }

 private:
  const state_definition& defined(std::size_t node) const {
    return shape_.defined.states[shape_.state_of(node)];
  }
  bool is_twin(std::size_t node) const { return node >= shape_.size(); }

  void list_moves() {
    for (std::size_t from = 0; from < shape_.size(); ++from) {
      std::size_t parameter = shape_.rows[from].next;
      for (const std::size_t to : shape_.rows[from].targets) {
        moves_[from].emplace_back(to, parameter);
        if (!is_twin(to) && defined(to).mirror) {
          moves_[shape_.image_of(to)].emplace_back(shape_.image_of(from),
                                                   shape_.reversed(shape_.reversed_moves.size()));
          shape_.reversed_moves.push_back({from, to, parameter});
        }
        ++parameter;
      }
    }
  }

  std::size_t add_table(table_source source, std::size_t order) {
    const auto [known, is_new] = table_of_.try_emplace(
        {source.first, source.allowed, source.complemented}, shape_.tables.size());
    if (is_new) {
      shape_.tables.push_back({0, order, source.complemented && order > 0});
      shape_.table_sources.push_back(std::move(source));
    }
    return known->second;
  }

  std::size_t fixed_table(const std::string& symbol, bool twin) {
    std::vector<bool> allowed(shape_.letters.size());
    if (shape_.defined.alphabet.is_dna()) {
      for (unsigned base = 0; base < 4; ++base)
        allowed[twin ? 3 - base : base] = (bases_of(symbol[0]) >> base & 1U) != 0;
    } else {
      allowed[shape_.letters.read(symbol)->number] = true;
    }
    return add_table({.allowed = std::move(allowed)}, 0);
  }

  std::size_t trained_table(std::size_t node) {
    const state_rows& rows = shape_.rows[shape_.state_of(node)];
    const spelling& letters = shape_.letters;
    table_source source{rows.emit, rows.order, {}, is_twin(node)};
    std::size_t order = rows.order;
    for (const std::string& text : defined(node).forbid)
      order = std::max(order, letters.read(text)->length - 1);
    for (const std::string& text : defined(node).forbid) {
      source.allowed.resize(letters.words(order + 1), true);
      const auto [length, number] = *letters.read(text);
      for (std::size_t at = number; at < source.allowed.size(); at += letters.words(length))
        source.allowed[at] = false;
    }
    return add_table(std::move(source), order);
  }

  /// The table of each of a node's states, in the order of a visit.
  std::vector<std::size_t> tables_of(std::size_t node) {
    const state_definition& own = defined(node);
    const state_rows& rows = shape_.rows[shape_.state_of(node)];
    std::vector<std::size_t> tables;
    if (std::holds_alternative<silence>(own.emit)) {
      tables = {absent};
    } else if (const auto* word = std::get_if<fixed_word>(&own.emit)) {
      for (const std::string& symbol : shape_.letters.split(word->pattern))
        tables.push_back(fixed_table(symbol, is_twin(node)));
    } else if (std::holds_alternative<motif>(own.emit)) {
      for (std::size_t at = 0; at < rows.emit_size; at += shape_.letters.size())
        tables.push_back(add_table({rows.emit + at, 0, {}, is_twin(node)}, 0));
    } else {
      const auto* shaped = std::get_if<shaped_length>(&own.length);
      tables.assign(shaped ? shaped->least : std::max<std::size_t>(rows.length_size, 1),
                    trained_table(node));
    }
    if (is_twin(node)) std::ranges::reverse(tables);
    return tables;
  }

  std::uint32_t add_state(std::size_t node, std::string_view suffix, std::size_t table) {
    const state_definition& own = defined(node);
    const char strand = is_twin(node) ? '-' : own.mirror ? '+' : '.';
    shape_.states.push_back({fmt::format("{}{}{}", own.name, is_twin(node) ? "-" : "", suffix),
                             own.label, strand, table, shape_.state_of(node)});
    return shape_.states.size() - 1;
  }

  void add_edge(port from, port to) {
    edges_.emplace_back(from.state, to.state, from.factor, to.factor);
  }

  /// A visit counts its letters by going along a run of states.
  expanded_node add_node(std::size_t node) {
    const std::vector<std::size_t> tables = tables_of(node);
    const std::size_t length_at = shape_.rows[shape_.state_of(node)].length;
    const auto* lengths = std::get_if<std::vector<double>>(&defined(node).length);
    const auto* shaped = std::get_if<shaped_length>(&defined(node).length);
    expanded_node run{static_cast<std::uint32_t>(shape_.states.size())};
    for (std::size_t k = 0; k < tables.size(); ++k) {
      const std::uint32_t own =
          add_state(node, tables.size() > 1 ? fmt::format(".{}", k + 1) : "", tables[k]);
      const bool last = k + 1 == tables.size();
      std::size_t onward = lengths ? shape_.going_on(length_at + k) : shape_.one();
      if (shaped && k + shaped->shape >= tables.size()) {
        add_edge({own, length_at}, {own, shape_.one()});
        onward = length_at + 1;
      }
      if (!last) add_edge({own, onward}, {own + 1, shape_.one()});
      if (lengths ? (*lengths)[k] > 0 : last)
        run.exits.push_back({own, lengths ? onward + 1 : onward});
    }
    // A silent state spares an edge from each exit to each target, and parts a loop within a visit
    // from one to the next visit.
    const bool returns = std::ranges::count(moves_[node], node, &move::first) > 0;
    if ((run.exits.size() > 1 && moves_[node].size() > 1) ||
        (shaped && tables.size() == 1 && returns)) {
      const port gathered{add_state(node, ".out", absent), shape_.one()};
      for (const port& exit : run.exits) add_edge(exit, gathered);
      run.exits = {gathered};
    }
    return run;
  }

  void connect_nodes() {
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].first == outside) continue;
      const std::size_t i = shape_.state_of(node);
      if (is_twin(node) && moves_[node].empty())
        shape_.fail(i, "mirror", "no move leads into this state, so none leads out of its twin");
      add_edge({outside, model::start_at(i)},
               {nodes_[node].first, defined(node).mirror ? shape_.half() : shape_.one()});
      for (const port& exit : nodes_[node].exits) {
        for (const auto& [target, factor] : moves_[node])
          add_edge(exit, {nodes_[target].first, factor});
        if (shape_.has_end) add_edge(exit, {outside, shape_.rows[i].end()});
      }
    }
  }

  using move = std::pair<std::size_t, std::size_t>;  ///< A node, and the factor for going there.

  model_structure& shape_;
  std::vector<std::vector<move>> moves_;
  std::vector<expanded_node> nodes_;
  std::vector<std::tuple<std::uint32_t, std::uint32_t, std::size_t, std::size_t>> edges_;
  std::map<std::tuple<std::size_t, std::vector<bool>, bool>, std::size_t> table_of_;
};

/// Kahn's algorithm. What it leaves lies on a cycle, or after one.
void sort_silent_states(model_structure& shape) {
  const auto silent = [&](std::uint32_t i) { return i != outside && shape.states[i].silent(); };
  std::vector<std::size_t> waiting(shape.states.size());
  for (const auto [from, to] : shape.edges) {
    if (silent(from) && silent(to)) ++waiting[to];
  }
  std::vector<std::uint32_t>& order = shape.silent_states;
  for (std::uint32_t i = 0; i < waiting.size(); ++i) {
    if (silent(i) && waiting[i] == 0) order.push_back(i);
  }
  for (std::size_t done = 0; done < order.size(); ++done) {
    for (const edge& out : std::ranges::equal_range(shape.edges, order[done], {}, &edge::from)) {
      if (silent(out.to) && --waiting[out.to] == 0) order.push_back(out.to);
    }
  }
  std::vector<std::uint32_t> before(waiting.size());
  std::uint32_t stuck = outside;
  for (const auto [from, to] : shape.edges) {
    if (silent(from) && silent(to) && waiting[from] > 0) before[stuck = to] = from;
  }
  if (stuck == outside) return;
  for (std::size_t step = 0; step < before.size(); ++step) stuck = before[stuck];
  shape.fail(shape.states[stuck].defined_by, "next",
             fmt::format("the move from '{}' to '{}' lies on a cycle of silent states",
                         shape.states[before[stuck]].name, shape.states[stuck].name));
}

void number_labels(model_structure& shape) {
  std::unordered_map<std::string, std::size_t> numbers;
  for (const state& each : shape.states) {
    if (!each.silent() && numbers.emplace(each.label, numbers.size()).second)
      shape.labels.push_back(each.label);
    shape.label_of_states.push_back(each.silent() ? absent : numbers.at(each.label));
  }
}

}  // namespace

void expand(model_structure& shape) {
  const expander expanded(shape);
  sort_silent_states(shape);
  number_labels(shape);
}

}  // namespace dnadice::hmm
