#pragma once

#include <map>
#include <string_view>

namespace dnadice {

/// The models and page templates built into the library, by their path under lib/dnadice/.
const std::map<std::string_view, std::string_view>& resources();

}  // namespace dnadice
