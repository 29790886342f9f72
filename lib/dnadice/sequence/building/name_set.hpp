#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dnadice {

/// Names in the order of their insertion. They lie end to end behind an open-addressed table: a
/// node-based set would cost more than all else that is done for a short record.
class name_set {
 public:
  std::size_t size() const { return starts_.size() - 1; }
  std::string_view operator[](std::size_t index) const {
    return std::string_view(text_).substr(starts_[index], starts_[index + 1] - starts_[index]);
  }

  void add(std::string_view name) { starts_.push_back(text_.append(name).size()); }

  /// Calls `repeated(index, earlier)` for each name that was added since the last call and is not
  /// the first of its spelling. Looking up many at once lets their cache misses overlap.
  void find_repeats(const auto& repeated) {
    while (2 * size() > slots_.size()) grow();
    hashes_.clear();
    for (std::size_t index = entered_; index < size(); ++index)
      __builtin_prefetch(&slots_[home(hashes_.emplace_back(hash_of((*this)[index])))]);
    for (const std::uint32_t hash : hashes_) {
      const std::size_t index = entered_++;
      if (const std::size_t first = enter(index, hash); first != index) repeated(index, first);
    }
  }

 private:
  struct slot {
    std::uint32_t hash = 0;
    std::uint32_t number = 0;  ///< The name's index plus one, or 0 in a free slot.
  };

  static std::uint32_t hash_of(std::string_view name) {
    return std::hash<std::string_view>()(name);
  }
  std::size_t home(std::size_t hash) const { return hash & (slots_.size() - 1); }

  /// Returns the index of the first name of this spelling.
  std::size_t enter(std::size_t index, std::uint32_t hash) {
    std::size_t at = home(hash);
    for (; slots_[at].number != 0; at = home(at + 1)) {
      const std::size_t other = slots_[at].number - 1;
      if (slots_[at].hash == hash && (*this)[other] == (*this)[index]) return other;
    }
    slots_[at] = {hash, static_cast<std::uint32_t>(index + 1)};
    return index;
  }

  void grow() {
    const std::vector<slot> old = std::exchange(slots_, std::vector<slot>(4 * slots_.size()));
    for (const slot& each : old) {
      if (each.number == 0) continue;
      std::size_t at = home(each.hash);
      while (slots_[at].number != 0) at = home(at + 1);
      slots_[at] = each;
    }
  }

  std::string text_;
  std::vector<std::size_t> starts_{0};
  std::vector<slot> slots_ = std::vector<slot>(64);
  std::size_t entered_ = 0;
  std::vector<std::uint32_t> hashes_;
};

}  // namespace dnadice
