// The reader of tables and logs. An input is a whole file.
#include "formats/text/text.h"

#include <cstdlib>

#include "grib_input.h"
#include "model/numeral.h"

using namespace repdiff;

namespace {

void read_all(const Variable& variable) {
  const std::uint64_t count = element_count(variable.shape);
  if (count == 0) return;
  const auto values = variable.open();
  const auto cells = variable.open_text();
  values->load(Box::whole(variable.shape));
  cells->load(Box::whole(variable.shape));
  for (std::uint64_t i = 0; i < count; ++i) {
    values->next(1);
    const text::Numeral numeral =
        text::numeral_of(*static_cast<const std::string_view*>(cells->next(1)));
    if (variable.is_attribute || !numeral.is_finite()) continue;
    // The type that a column is given holds each of its numbers.
    if (variable.dtype == DType::text || (variable.dtype != DType::f128 && !to_f64(numeral)))
      std::abort();
    if (!(last_place(numeral) >= 0)) std::abort();
    is_same_number(numeral, text::numeral_of("0.1"));
  }
  variable.locate(count - 1);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    TextFile whole(fuzz::file_holding(data, size), {});
    for (const Variable& variable : whole.read().variables) read_all(variable);
    TextFile half(fuzz::file_holding(data, size / 2), {.keeps_digits = true});
    half.read();
    for (const Variable& variable : half.read_like(whole).value_or(Dataset()).variables)
      read_all(variable);
  } catch (const Error&) {
    // Refusing is a right answer.
  }
  return 0;
}
