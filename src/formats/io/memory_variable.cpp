#include "formats/io/memory_variable.h"

#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "formats/io/stored_array.h"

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

}  // namespace repdiff
