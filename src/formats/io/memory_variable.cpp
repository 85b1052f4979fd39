#include "formats/io/memory_variable.h"

#include <fmt/format.h>

#include <cstring>
#include <string_view>
#include <utility>

#include "formats/io/stored_array.h"
#include "kernel/decode.h"

namespace repdiff {
namespace {

struct Held {
  std::vector<std::byte> elements;
  std::vector<std::string> texts;  // what the elements view, if they are text
};

Variable describe(std::string name, DType type, Shape shape, std::shared_ptr<const Held> held) {
  if (held->elements.size() / size_of(type) != element_count(shape))
    throw Error("the number of values does not fit the shape");
  const ReadBytes read = [held = std::move(held)](std::uint64_t offset, std::span<std::byte> into) {
    std::memcpy(into.data(), &held->elements[offset], into.size());
  };
  return variable_for(std::move(name), {Element::number(type), std::move(shape)},
                      [read] { return read; });
}

}  // namespace

Variable numbers_in_memory(std::string name, DType type, Shape shape,
                           std::vector<std::byte> elements) {
  return describe(std::move(name), type, std::move(shape),
                  std::make_shared<Held>(Held{std::move(elements), {}}));
}

Variable texts_in_memory(std::string name, Shape shape, std::vector<std::string> texts) {
  auto held = std::make_shared<Held>(Held{{}, std::move(texts)});
  const std::vector<std::string_view> views(held->texts.begin(), held->texts.end());
  const auto bytes = std::as_bytes(std::span(views));
  held->elements.assign(bytes.begin(), bytes.end());
  return describe(std::move(name), DType::text, std::move(shape), std::move(held));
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
