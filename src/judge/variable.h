// The fifth stage: from what was measured to the verdict on one variable.
#pragma once

#include <functional>
#include <optional>

#include "execute/measurement.h"
#include "plan/plan.h"

namespace repdiff {

// Reads two arrays again.
struct Remeasure {
  // Under a rule, with slices along the axis if there is one.
  std::function<Measured(const Operand& a, const Operand& b, const Rule&,
                         std::optional<std::size_t> axis)>
      summary;
  std::function<Profiles(const Operand& a, const Operand& b)> profiles;

  Measured operator()(const Operand& a, const Operand& b, const Rule& rule,
                      std::optional<std::size_t> axis) const {
    return summary(a, b, rule, axis);
  }
};

// Takes the measurement's slices. What cannot be read gets the verdict `error`.
VariableResult judge_variable(const Check& check, const Measurement& measurement,
                              const Settings& settings, const Remeasure& remeasure);

}  // namespace repdiff
