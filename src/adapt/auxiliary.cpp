#include <algorithm>
#include <set>

#include "adapt/adapters.h"

namespace repdiff {
namespace {

// By its name or else, as for a parameter with one field, as --only would find it.
const Variable* find_variable(const DatasetPtr& dataset, const std::string& name,
                              const std::string& piece) {
  if (!dataset) return nullptr;
  std::vector<std::string> names;
  const Variable* found = nullptr;
  for (const Variable& variable : dataset->variables) {
    if (variable.name == name) return &variable;
    if (variable.is_attribute || variable.origin.piece != piece || !glob_matches(name, variable))
      continue;
    names.push_back(variable.name);
    found = &variable;
  }
  if (names.size() > 1)
    throw Error(
        fmt::format("{}: {} may be {}; name one", dataset->label, name, list_text(names, 3)));
  return found;
}

void require_readable(const DatasetPtr& dataset, const Variable* variable) {
  if (variable == nullptr || variable->read_error().empty()) return;
  throw Error(fmt::format("{}: {}: {}", variable->name, dataset->label, variable->read_error()));
}

}  // namespace

std::vector<std::string> pieces_with(const Pair& pair, const std::string& name) {
  std::set<std::string> compared = {""};
  for (const Match& match : pair.matches) {
    if (match.is_paired()) compared.insert(match.a->origin.piece);
  }
  std::vector<std::string> pieces;
  for (const Variable& variable : pair.a->variables) {
    if (glob_matches(name, variable) && compared.erase(variable.origin.piece) > 0)
      pieces.push_back(variable.origin.piece);
  }
  return pieces;
}

Match auxiliary_variable(Pair& pair, const std::string& name, const std::string& piece,
                         const Scope& scope, bool required) {
  const Variable* a = find_variable(pair.a, name, piece);
  if (a == nullptr) return {};
  const Variable* b = find_variable(pair.b, a->name, piece);
  Match found{a, b != nullptr ? b : a, a, find_variable(pair.truth, a->name, piece)};
  require_readable(pair.a, a);
  require_readable(pair.b, b);
  slice(pair, found, scope);
  if (!found.error.empty()) throw Error(found.error);
  transpose(pair, found, scope.settings);
  if (b == nullptr) found.b = nullptr;

  std::vector<Match>& matches = pair.matches;
  if (required && b != nullptr && std::ranges::count(matches, a, &Match::source) == 0) {
    const auto follows = [&](const Match& match) {
      return !pair.a->keep_order && natural_less(a->name, match.named->name);
    };
    matches.insert(std::ranges::find_if(matches, follows), found)->truth = nullptr;
    pair.left_out.variables -= std::min<std::uint64_t>(pair.left_out.variables, 1);
  }
  for (Match& match : matches) {
    if (match.source != a || a->role != Role::data) continue;
    Variable strict = *match.a;
    strict.role = Role::definition;
    match.a = pair.keep(std::move(strict));
  }
  return found;
}

bool lies_beside(const Variable& auxiliary, const Variable& variable) {
  if (!auxiliary.origin.name.empty()) return variable.origin.piece == auxiliary.origin.piece;
  if (auxiliary.open_text) {
    // A key in text is that of its kind of line, and then the number of its field.
    const auto kind_of_line = [](std::string_view key) {
      return key.substr(0, key.find_last_not_of("0123456789") + 1);
    };
    return kind_of_line(auxiliary.key) == kind_of_line(variable.key);
  }
  // The slashes in the name of a field mark no groups.
  if (auxiliary.describe_field) return true;
  if (!auxiliary.owner.empty()) return variable.owner == auxiliary.owner;
  return variable.name.starts_with(auxiliary.name.substr(0, auxiliary.name.rfind('/') + 1));
}

}  // namespace repdiff
