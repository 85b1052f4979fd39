#include "formats/io/memory_variable.h"

#include <cstring>
#include <string_view>
#include <utility>

#include "formats/io/buffer.h"

namespace repdiff {
namespace {

struct Array {
  Shape shape;
  std::size_t element_size;
  std::vector<std::byte> elements;
  std::vector<std::string> texts;  // what the elements view, if they are text
};

class MemoryCursor final : public Cursor {
 public:
  explicit MemoryCursor(std::shared_ptr<const Array> array) : array_(std::move(array)) {}

  void load(const Box& tile) override { runs_ = RunWalker(tile, dense_strides(array_->shape)); }

  const void* next(std::size_t count) override {
    const std::size_t size = array_->element_size;
    std::byte* block = block_.take(count * size).data();
    for (std::size_t done = 0; done < count;) {
      const RunWalker::Run run = runs_.next(runs_.step() == 1 ? count - done : 1);
      std::memcpy(block + done * size, &array_->elements[run.offset * size], run.count * size);
      done += run.count;
    }
    return block;
  }

 private:
  std::shared_ptr<const Array> array_;
  RunWalker runs_;
  Buffer block_;
};

Variable describe(std::string name, DType type, std::shared_ptr<const Array> array) {
  if (array->elements.size() / size_of(type) != element_count(array->shape)) {
    throw Error("the number of values does not fit the shape");
  }
  Variable variable;
  variable.name = std::move(name);
  variable.dtype = variable.encoding.type = type;
  variable.shape = array->shape;
  variable.open = [array = std::move(array)] { return std::make_unique<MemoryCursor>(array); };
  return variable;
}

}  // namespace

Variable numbers_in_memory(std::string name, DType type, Shape shape,
                           std::vector<std::byte> elements) {
  return describe(
      std::move(name), type,
      std::make_shared<Array>(Array{std::move(shape), size_of(type), std::move(elements), {}}));
}

Variable texts_in_memory(std::string name, Shape shape, std::vector<std::string> texts) {
  auto array =
      std::make_shared<Array>(Array{std::move(shape), size_of(DType::text), {}, std::move(texts)});
  const std::vector<std::string_view> views(array->texts.begin(), array->texts.end());
  const auto bytes = std::as_bytes(std::span(views));
  array->elements.assign(bytes.begin(), bytes.end());
  return describe(std::move(name), DType::text, std::move(array));
}

}  // namespace repdiff
