// Logarithms and powers to about twelve digits. The C library's differ in their last bits from one
// system to the next, which would now and then change a limit; these use only IEEE arithmetic.
#pragma once

namespace repdiff {

// `x` must be positive and finite.
double log_of(double x);

double exp_of(double x);

// The nearest double; 0 or infinity beyond their range.
double power_of_ten(int exponent);

}  // namespace repdiff
