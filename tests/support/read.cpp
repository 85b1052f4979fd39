#include "support/read.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "kernel/decode.h"

namespace repdiff::test {
namespace {

std::unique_ptr<Cursor> open(const Variable& variable) {
  if (!variable.error.empty()) throw Error(variable.error);
  return variable.open();
}

template <class Convert>
auto read_box(Cursor& cursor, const Box& box, std::size_t block_size, Convert convert) {
  std::vector<decltype(convert(nullptr, 0))> all;
  const std::uint64_t total = element_count(box.count);
  if (total > 0) cursor.load(box);
  while (all.size() < total) {
    const std::size_t count = std::min<std::uint64_t>(block_size, total - all.size());
    const void* block = cursor.next(count);
    for (std::size_t i = 0; i < count; ++i) all.push_back(convert(block, i));
  }
  return all;
}

auto to_value(const Encoding& encoding) {
  return [&encoding](const void* block, std::size_t i) {
    return decode(encoding, stored_bits(encoding, block, i)).value;
  };
}

}  // namespace

const Variable& variable_named(const Dataset& dataset, std::string_view name) {
  std::string names;
  for (const Variable& variable : dataset.variables) {
    if (variable.name == name) return variable;
    names += " " + variable.name;
  }
  throw std::runtime_error("no variable " + std::string(name) + " among" + names);
}

std::vector<double> read_values(const Variable& variable) {
  return read_values(variable, Box::whole(variable.shape));
}

std::vector<double> read_values(const Variable& variable, const Box& box) {
  return read_box(*open(variable), box, Cursor::kMaxBlock, to_value(variable.encoding));
}

std::vector<bool> read_mask(const Variable& variable) {
  const Encoding& encoding = variable.encoding;
  return read_box(*open(variable), Box::whole(variable.shape), Cursor::kMaxBlock,
                  [&](const void* block, std::size_t i) {
                    return decode(encoding, stored_bits(encoding, block, i)).masked;
                  });
}

std::vector<std::string> read_texts(const Variable& variable) {
  return read_box(*open(variable), Box::whole(variable.shape), Cursor::kMaxBlock,
                  [](const void* block, std::size_t i) {
                    return std::string(static_cast<const std::string_view*>(block)[i]);
                  });
}

bool same_values(const std::vector<double>& a, const std::vector<double>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](double x, double y) {
    return bits_as<std::uint64_t>(x) == bits_as<std::uint64_t>(y) ||
           (std::isnan(x) && std::isnan(y));
  });
}

bool random_boxes_agree(const Variable& variable, const std::vector<double>& expected, int boxes) {
  std::mt19937_64 random(expected.size());
  const auto cursor = open(variable);
  for (int n = 0; n < boxes; ++n) {
    Box box;
    for (const std::uint64_t length : variable.shape) {
      box.start.push_back(random() % length);
      box.count.push_back(1 + random() % (length - box.start.back()));
    }
    const std::size_t block_size = 1 + random() % (n % 2 == 0 ? 100 : Cursor::kMaxBlock);
    const auto got = read_box(*cursor, box, block_size, to_value(variable.encoding));
    std::vector<double> wanted(got.size());
    for (std::size_t i = 0; i < got.size(); ++i) {
      wanted[i] = expected.at(box.position_in(variable.shape, i));
    }
    if (!same_values(got, wanted)) return false;
  }
  return true;
}

}  // namespace repdiff::test
