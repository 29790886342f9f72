#include <algorithm>
#include <cctype>

#include "dnadice/counts/critical/gaussian.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts::critical {
namespace {

/// The leaves below a branch are consecutive.
struct branch {
  std::size_t first, end;
  bool operator==(const branch&) const = default;
};

class newick_reader {
 public:
  newick_reader(std::string_view text, const std::string& source) : text_(text), source_(source) {
    root = read_subtree(0);
    take(';');
    if (peek() != '\0') fail("expected the end of the tree");
    if (leaves.size() < 2) fail("a tree needs two or more leaves");
  }

  std::vector<std::string> leaves;
  std::vector<branch> branches;
  std::string root;

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    const std::string_view before = text_.substr(0, at_);
    throw error("{}: line {}, character {}: {}", source_, std::ranges::count(before, '\n') + 1,
                at_ - before.rfind('\n'), problem);
  }

  /// The next character that is neither space nor part of a [comment].
  char peek() {
    for (; at_ < text_.size(); ++at_) {
      if (text_[at_] == '[') {
        if (text_.find(']', at_) == std::string_view::npos) fail("'[' is never closed");
        at_ = text_.find(']', at_);
      } else if (std::isspace(static_cast<unsigned char>(text_[at_])) == 0) {
        return text_[at_];
      }
    }
    return '\0';
  }

  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  std::string read_label() {
    std::string label;
    while (take('\'')) {  // A quote within quotes is doubled.
      const std::size_t end = text_.find('\'', at_);
      if (end == std::string_view::npos) fail("a quote is never closed");
      label += text_.substr(at_, end - at_);
      at_ = end + 1;
      if (!text_.substr(at_).starts_with('\'')) return label;
      label += '\'';
    }
    const std::size_t end = std::min(text_.find_first_of("(),:;[\r\n", at_), text_.size());
    label = text_.substr(at_, end - at_);
    at_ = end;
    return label.erase(label.find_last_not_of(" \t") + 1);
  }

  std::string read_subtree(std::size_t depth) {
    if (depth > 100) fail("the tree is nested too deeply");
    const std::size_t first = leaves.size();
    if (take('(')) {
      do {
        read_subtree(depth + 1);
      } while (take(','));
      if (!take(')')) fail("expected ',' or ')'");
    }
    std::string label = read_label();
    if (leaves.size() == first) add_leaf(label);
    if (take(':') && !rational::parse(read_label())) fail("expected a branch length");
    // A node with one child adds no branch that data could tell from the child's.
    const branch above{first, leaves.size()};
    if (branches.empty() || branches.back() != above) branches.push_back(above);
    return label;
  }

  void add_leaf(const std::string& label) {
    if (label.empty()) fail("expected the name of a leaf");
    if (std::ranges::count(leaves, label) > 0) fail(fmt::format("'{}' is repeated", label));
    if (leaves.size() == most_gaussian_variables) {
      fail(fmt::format("a tree may have at most {} leaves", most_gaussian_variables));
    }
    leaves.push_back(label);
  }

  std::string_view text_;
  const std::string& source_;
  std::size_t at_ = 0;
};

}  // namespace

gaussian_model brownian_model(std::string_view newick, const std::string& source) {
  const newick_reader tree(newick, source);
  const std::size_t size = tree.leaves.size();
  gaussian_model made{.variables = tree.leaves, .is_nonnegative = true, .root = tree.root};
  for (const auto [first, end] : tree.branches) {
    rational_matrix& shared = made.basis.emplace_back(size, rational_vector(size));
    std::string name;
    for (std::size_t i = first; i < end; ++i) {
      name += (i > first ? "+" : "") + tree.leaves[i];
      for (std::size_t j = first; j < end; ++j) shared[i][j] = 1;
    }
    made.parameters.push_back(end - first == size ? "root" : name);
  }
  return made;
}

}  // namespace dnadice::counts::critical
