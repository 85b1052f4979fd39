// What a public Comparison holds.
#pragma once

#include <memory>

#include "kernel/summary.h"
#include "repdiff/repdiff.h"
#include "rule/rule.h"

namespace repdiff {

struct Comparison::State {
  // Checks the arguments of compare(), and chooses the rule.
  State(const Array& a, const Array& b, const Tolerance& tolerance);

  Pairing pairing() const { return {{.type = rule.a.dtype}, {.type = rule.b.dtype}, rule.gauge}; }

  Rule rule;
  Summary summary;
};

}  // namespace repdiff
