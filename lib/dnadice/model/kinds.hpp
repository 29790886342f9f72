#pragma once

#include <string>

#include "dnadice/model/any_model.hpp"
#include "dnadice/support/model_file.hpp"

namespace dnadice {

namespace align {
class pair_model;
}
namespace dice {
struct mixture;
}

model_ptr as_any_model(hmm::model chain);
model_ptr as_any_model(dice::mixture mixture);
model_ptr as_any_model(align::pair_model pair);

/// A line of the table of kinds: the `kind` of a file, and what reads it.
struct model_kind {
  std::string name;
  model_ptr (*read)(const model_value& file);
};

/// Adds a kind of the caller's own, before any other thread opens a model.
void add_kind(model_kind kind);

model_ptr open_model(const model_value& file);
/// A file, or a built-in model such as "durbin".
model_ptr open_model(const std::string& path_or_name);

/// `any_model::describe`, or the same for a model of counts, which may be a family's name.
std::string describe_model(const std::string& path_or_name,
                           const counts::describe_options& settings, bool json);

}  // namespace dnadice
