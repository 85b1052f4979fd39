// A cursor whose failures, crashes included, name the file.
#pragma once

#include <fmt/format.h>

#include <memory>
#include <new>
#include <string>

#include "formats/io/fault.h"
#include "formats/variable.h"

namespace repdiff {

// Calls read(), and throws any failure again as an Error that starts with the file's name.
template <class Read>
auto naming_file(const std::string& file_name, Read read) {
  const ReadingScope reading(file_name);
  try {
    return read();
  } catch (const std::bad_alloc&) {
    throw Error(fmt::format("{}: there is not enough memory to read it", file_name));
  } catch (const std::exception& error) {
    throw Error(fmt::format("{}: {}", file_name, error.what()));
  }
}

// A variable, and the file that it is in.
struct Operand {
  const std::string& file_name;
  const Variable& variable;
};

class Reader {
 public:
  explicit Reader(const Operand& operand)
      : file_name_(operand.file_name),
        cursor_(naming_file(file_name_, [&] { return operand.variable.open(); })) {}

  void load(const Box& tile) {
    naming_file(file_name_, [&] { cursor_->load(tile); });
  }
  const void* next(std::size_t count) {
    return naming_file(file_name_, [&] { return cursor_->next(count); });
  }
  auto stored(std::uint64_t piece) {
    return naming_file(file_name_, [&] { return cursor_->stored(piece); });
  }

 private:
  const std::string& file_name_;
  std::unique_ptr<Cursor> cursor_;
};

}  // namespace repdiff
