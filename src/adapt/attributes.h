// Decides which text attributes of two files are compared.
#pragma once

#include <string>
#include <vector>

#include "dataset/dataset.h"
#include "options/scope.h"

namespace repdiff {

struct ChosenAttributes {
  // As variables: those that differ and are no provenance, and those that the user names.
  std::vector<Variable> a;
  std::vector<Variable> b;
  // On the provenance that differs.
  std::vector<std::string> notes;
};

ChosenAttributes choose_attributes(const Dataset& a, const Dataset& b, const Scope& scope);

}  // namespace repdiff
