// Cursors whose failures, crashes included, name the file.
#pragma once

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <exception>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <vector>

#include "dataset/dataset.h"
#include "formats/io/fault.h"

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

// Those of several operands, which move in step.
class Readers {
 public:
  Readers(std::span<const Operand> operands, bool side_by_side)
      : readers_(operands.begin(), operands.end()),
        blocks_(operands.size()),
        side_by_side_(side_by_side) {}

  void load(const Box& tile) {
    for_each([&](std::size_t i) { readers_[i].load(tile); });
  }

  // A block of each.
  std::span<const void* const> next(std::size_t count) {
    for_each([&](std::size_t i) { blocks_[i] = readers_[i].next(count); });
    return blocks_;
  }

 private:
  template <class Use>
  void for_each(Use use) {
    if (!side_by_side_) {
      for (std::size_t i = 0; i < readers_.size(); ++i) use(i);
      return;
    }
    // If several fail, the first must win, as it does above.
    std::vector<std::exception_ptr> failures(readers_.size());
    // Isolated, or the waiting thread would take on another tile and hold two in memory.
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(std::size_t{0}, readers_.size(), [&](std::size_t i) {
        try {
          use(i);
        } catch (...) {
          failures[i] = std::current_exception();
        }
      });
    });
    for (const std::exception_ptr& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
  }

  std::vector<Reader> readers_;
  std::vector<const void*> blocks_;
  bool side_by_side_;
};

}  // namespace repdiff
