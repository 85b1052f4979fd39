#include "dataset/reader.h"

#include <algorithm>

#include "kernel/decode.h"
#include "kernel/wide.h"

namespace repdiff {
namespace {

// The more of the encoding is a constant, the fewer branches the loop has.
template <DType kType>
void decode_all(Encoding encoding, const void* block, std::span<double> values) {
  const auto loop = [&](const Encoding& known) {
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = decode(known, stored_bits(known, block, i)).value;
  };
  if (encoding == Encoding{.type = kType}) return loop({.type = kType});
  encoding.type = kType;
  loop(encoding);
}

}  // namespace

void decode_block(const Encoding& encoding, const void* block, std::span<double> values) {
  if (encoding.type == DType::f32) return decode_all<DType::f32>(encoding, block, values);
  if (encoding.type == DType::f64) return decode_all<DType::f64>(encoding, block, values);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = sample_of(encoding, block, i).number;
}

std::vector<double> all_numbers(const Variable& variable) {
  if (!variable.error.empty()) throw Error(variable.error);
  if (!variable.unreachable.empty()) throw Error(variable.unreachable);
  if (variable.dtype == DType::text || variable.dtype == DType::f128)
    throw Error(fmt::format("its type is {}", name_of(variable.dtype)));
  std::vector<double> numbers(element_count(variable.shape));
  if (numbers.empty()) return numbers;
  const std::unique_ptr<Cursor> cursor = variable.open();
  cursor->load(Box::whole(variable.shape));
  for (std::size_t done = 0; done < numbers.size();) {
    const std::size_t count = std::min(numbers.size() - done, Cursor::kMaxBlock);
    decode_block(variable.encoding, cursor->next(count), {&numbers[done], count});
    done += count;
  }
  return numbers;
}

}  // namespace repdiff
