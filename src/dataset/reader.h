// Cursors whose failures, crashes included, name the file.
#pragma once

#include <fmt/format.h>

#include <exception>
#include <memory>
#include <new>
#include <string>

#include "dataset/dataset.h"
#include "dataset/fault.h"

namespace repdiff {

// Calls read(), and throws any failure again as an Error that starts with the file's name.
template <class Read>
auto naming_file(const std::string& label, Read read) {
  const ReadingScope reading(label);
  try {
    return read();
  } catch (const std::bad_alloc&) {
    throw Error(
        fmt::format("{}: the machine ran out of memory while repdiff was reading it", label));
  } catch (const std::exception& error) {
    throw Error(fmt::format("{}: {}", label, error.what()));
  }
}

// A variable, and the label of its dataset.
struct Operand {
  const std::string& label;
  const Variable& variable;
};

class Reader {
 public:
  explicit Reader(const Operand& operand)
      : label_(operand.label),
        cursor_(naming_file(label_, [&] { return operand.variable.open(); })) {}

  void load(const Box& tile) {
    naming_file(label_, [&] { cursor_->load(tile); });
  }
  const void* next(std::size_t count) {
    return naming_file(label_, [&] { return cursor_->next(count); });
  }
  auto stored(std::uint64_t piece) {
    return naming_file(label_, [&] { return cursor_->stored(piece); });
  }

 private:
  const std::string& label_;
  std::unique_ptr<Cursor> cursor_;
};

// The physical values of a small variable, NaN where masked. Throws Error.
std::vector<double> all_numbers(const Variable& variable);

}  // namespace repdiff
