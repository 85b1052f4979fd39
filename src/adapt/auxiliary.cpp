#include <algorithm>

#include "adapt/adapters.h"

namespace repdiff {
namespace {

// By its name or else, as for a parameter with one field, as --only would find it.
const Variable* find_variable(const DatasetPtr& dataset, const std::string& name) {
  if (!dataset) return nullptr;
  std::vector<std::string> names;
  const Variable* found = nullptr;
  for (const Variable& variable : dataset->variables) {
    if (variable.name == name) return &variable;
    if (variable.is_attribute || !glob_matches(name, variable)) continue;
    names.push_back(variable.name);
    found = &variable;
  }
  if (names.size() > 1)
    throw Error(
        fmt::format("{}: {} may be {}; name one", dataset->label, name, list_text(names, 3)));
  return found;
}

void require_readable(const DatasetPtr& dataset, const Variable* variable) {
  if (variable == nullptr || (variable->error.empty() && variable->unreachable.empty())) return;
  throw Error(fmt::format("{}: {}: {}{}", variable->name, dataset->label, variable->error,
                          variable->unreachable));
}

}  // namespace

Match auxiliary_variable(Pair& pair, const std::string& name, const Scope& scope) {
  const Variable* a = find_variable(pair.a, name);
  if (a == nullptr) return {};
  const Variable* b = find_variable(pair.b, a->name);
  Match found{a, b != nullptr ? b : a, a, find_variable(pair.truth, a->name)};
  require_readable(pair.a, a);
  require_readable(pair.b, b);
  slice(pair, found, scope);
  if (!found.error.empty()) throw Error(found.error);
  transpose(pair, found, scope.settings);
  if (b == nullptr) found.b = nullptr;

  for (Match& match : pair.matches) {
    if (match.source != a || a->role != Role::data) continue;
    Variable strict = *match.a;
    strict.role = Role::definition;
    match.a = pair.keep(std::move(strict));
  }
  return found;
}

}  // namespace repdiff
