// What a public Comparison holds.
#pragma once

#include <memory>

#include "kernel/summary.h"
#include "plan/rule.h"
#include "repdiff/repdiff.h"

namespace repdiff {

struct Comparison::State {
  // Checks the arguments of compare(), and chooses the rule.
  State(const Array& a, const Array& b, const Tolerance& tolerance);

  Pairing pairing() const { return {{.type = rule.a.dtype}, {.type = rule.b.dtype}, rule.config}; }

  Rule rule;
  Summary summary;
};

}  // namespace repdiff
