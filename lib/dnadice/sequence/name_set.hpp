#pragma once

#include <cstdint>
#include <functional>
#include <optional>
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

  /// Starts to fetch the memory that inserting `name` will need.
  void prefetch(std::string_view name) const { __builtin_prefetch(&slots_[home(hash_of(name))]); }

  /// Adds `name`, or returns the index that it already has.
  std::optional<std::size_t> insert(std::string_view name) {
    if (2 * size() >= slots_.size()) grow();
    const std::uint32_t hash = hash_of(name);
    std::size_t at = home(hash);
    for (; slots_[at].number != 0; at = home(at + 1)) {
      const std::size_t index = slots_[at].number - 1;
      if (slots_[at].hash == hash && (*this)[index] == name) return index;
    }
    starts_.push_back(text_.append(name).size());
    slots_[at] = {hash, static_cast<std::uint32_t>(size())};
    return std::nullopt;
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

  void grow() {
    const std::vector<slot> old = std::exchange(slots_, std::vector<slot>(2 * slots_.size()));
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
};

}  // namespace dnadice
