#include "formats/io/memory_variable.h"

#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "formats/io/stored_array.h"
#include "kernel/decode.h"

namespace repdiff {
namespace {

Variable describe(std::string name, DType type, Shape shape, std::size_t count, ReadBytes read) {
  if (count != element_count(shape)) throw Error("the number of values does not fit the shape");
  return variable_for(std::move(name), {Element::number(type), std::move(shape)},
                      [read = std::move(read)] { return read; });
}

}  // namespace

Variable numbers_in_memory(std::string name, DType type, Shape shape,
                           std::vector<std::byte> elements) {
  const auto held = std::make_shared<std::vector<std::byte>>(std::move(elements));
  return describe(std::move(name), type, std::move(shape), held->size() / size_of(type),
                  reader_of(held->data(), held));
}

Variable texts_in_memory(std::string name, Shape shape, std::vector<std::string> texts) {
  struct Held {
    std::vector<std::string> texts;
    std::vector<std::string_view> views{texts.begin(), texts.end()};
  };
  const auto held = std::make_shared<Held>(Held{std::move(texts)});
  return describe(std::move(name), DType::text, std::move(shape), held->views.size(),
                  reader_of(held->views.data(), held));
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
    const void* block = cursor->next(count);
    for (std::size_t i = 0; i < count; ++i)
      numbers[done++] = decode(variable.encoding, stored_bits(variable.encoding, block, i)).value;
  }
  return numbers;
}

}  // namespace repdiff
