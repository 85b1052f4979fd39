// Cursors whose failures, crashes included, name the file.
#pragma once

#include <fmt/format.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <array>
#include <exception>
#include <memory>
#include <new>
#include <optional>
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

// The two sides' readers, or one reader that serves as both.
class ReaderPair {
 public:
  ReaderPair(const Operand& a, const Operand* b, bool side_by_side)
      : a_(a), side_by_side_(side_by_side) {
    if (b != nullptr) b_.emplace(*b);
  }

  void load(const Box& tile) {
    on_both([&](Reader& reader, int /*side*/) { reader.load(tile); });
  }

  std::array<const void*, 2> next(std::size_t count) {
    std::array<const void*, 2> blocks{};
    on_both([&](Reader& reader, int side) { blocks[side] = reader.next(count); });
    return {blocks[0], b_ ? blocks[1] : blocks[0]};
  }

 private:
  template <class Use>
  void on_both(Use use) {
    if (!b_ || !side_by_side_) {
      use(a_, 0);
      if (b_) use(*b_, 1);
      return;
    }
    // If both fail, A's failure must win, as it does above.
    std::array<std::exception_ptr, 2> failures;
    const auto attempt = [&](Reader& reader, int side) {
      try {
        use(reader, side);
      } catch (...) {
        failures[side] = std::current_exception();
      }
    };
    // Isolated, or the waiting thread would take on another tile and hold two in memory.
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_invoke([&] { attempt(a_, 0); }, [&] { attempt(*b_, 1); }); });
    for (const std::exception_ptr& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
  }

  Reader a_;
  std::optional<Reader> b_;
  bool side_by_side_;
};

}  // namespace repdiff
