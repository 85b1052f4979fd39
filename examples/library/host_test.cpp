// A plain test that an optimised formula still gives the reference's results.
#include <repdiff/repdiff.h>

#include <cmath>
#include <iostream>
#include <vector>

int main() {
  std::vector<float> reference;
  std::vector<float> horner;
  std::vector<float> mistyped;
  for (int i = 0; i < 10000; ++i) {
    const float x = static_cast<float>(i) / 7919;
    reference.push_back(1 + x + x * x / 2 + x * x * x / 6);
    horner.push_back(1 + x * (1 + x * (0.5F + x / 6)));
    mistyped.push_back(1 + x * (1 + x * (0.5F + x * 0.166F)));
  }

  // With Catch2, this is REQUIRE(repdiff::compare(reference, horner)).
  const repdiff::Comparison good = repdiff::compare(reference, horner);
  const repdiff::Comparison bad = repdiff::compare(reference, mistyped);
  std::cout << good << '\n' << bad << '\n';
  std::cout << "norm " << std::hexfloat << repdiff::norm(reference) << '\n';
  return good && good.judge({.ulps = 4}).passed() && !bad ? 0 : 1;
}
