// The lines of a fingerprint: a kind, and then key=value for each field, between tabs. A list
// repeats its key. Whatever is not printable ASCII is written as in a URL. Failures throw Error.
#pragma once

#include <fmt/format.h>

#include <charconv>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/read_options.h"
#include "model/error.h"
#include "model/sketch.h"

namespace repdiff::fingerprint {

constexpr std::string_view kSignature = "repdiff fingerprint ";

// In full, and NaNs by their bits.
std::string full_text(double number);
double number_from(std::string_view text);

template <class Integer = std::uint64_t>
Integer integer_from(std::string_view text, int base = 10) {
  Integer number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc() || end != text.data() + text.size())
    throw Error("a field holds no number");
  return number;
}

// The options that choose the lines of text, as they would be given.
std::string line_options(const ReadOptions& options);

// In base64.
std::string part_text(const SketchPart& part);
SketchPart part_from(std::string_view text, std::size_t sums);

class Record {
 public:
  explicit Record(std::string kind) : kind_(std::move(kind)) {}
  static Record from(std::string_view line);

  void add(std::string key, std::string value) {
    fields_.emplace_back(std::move(key), std::move(value));
  }
  // Unless it is empty, zero or false.
  template <class Value>
  void add_if(const std::string& key, const Value& value) {
    if (value != Value()) add(key, fmt::to_string(value));
  }
  void add_all(const std::string& key, const auto& values) {
    for (const auto& value : values) add(key, fmt::to_string(value));
  }
  std::string line() const;

  const std::string& kind() const { return kind_; }
  bool has(std::string_view key) const { return !all(key).empty(); }
  std::string text(std::string_view key, std::string_view otherwise = "") const;
  std::vector<std::string> all(std::string_view key) const;

 private:
  std::string kind_;
  std::vector<std::pair<std::string, std::string>> fields_;
};

// The lines between the version and a checksum of all.
std::string sealed(std::string_view lines);
std::vector<std::string_view> unsealed(std::string_view text);

}  // namespace repdiff::fingerprint
