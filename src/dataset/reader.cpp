#include "dataset/reader.h"

#include <algorithm>

#include "array/decode_block.h"

namespace repdiff {

std::vector<double> all_numbers(const Variable& variable) {
  if (!variable.read_error().empty()) throw Error(variable.read_error());
  if (variable.dtype == DType::text || variable.dtype == DType::f128)
    throw Error(fmt::format("its type is {}", name_of(variable.dtype)));
  std::vector<double> numbers(element_count(variable.shape));
  if (numbers.empty()) return numbers;
  const std::unique_ptr<Cursor> cursor = variable.open();
  cursor->load(Box::whole(variable.shape));
  for (std::size_t done = 0; done < numbers.size();) {
    const std::size_t count = std::min(numbers.size() - done, Cursor::kMaxBlock);
    decode_block(variable.encoding, cursor->next(count), std::span(numbers).subspan(done, count));
    done += count;
  }
  return numbers;
}

}  // namespace repdiff
