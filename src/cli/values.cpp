#include "cli/values.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <optional>

#include "formats/raw/raw.h"

namespace repdiff {
namespace {

template <class Number>
std::optional<Number> whole_text_as(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace

[[noreturn]] void refuse_value(std::string_view option, std::string_view text,
                               std::string_view wanted) {
  throw Error(fmt::format("{} needs {}, not \"{}\"", option, wanted, text));
}

double parse_limit(std::string_view option, std::string_view text) {
  const auto limit = whole_text_as<double>(text);
  if (!limit || !std::isfinite(*limit) || *limit < 0)
    refuse_value(option, text, "a number of 0 or more, such as 1e-6");
  return *limit + 0.0;
}

std::uint64_t parse_count(std::string_view option, std::string_view text) {
  const auto count = whole_text_as<std::uint64_t>(text);
  if (!count) refuse_value(option, text, "a whole number of 0 or more");
  return *count;
}

std::uint64_t parse_bytes(std::string_view option, std::string_view text) {
  const std::size_t suffix =
      text.empty() ? std::string_view::npos : std::string_view("KMG").find(text.back());
  const std::size_t shift = suffix == std::string_view::npos ? 0 : 10 * (suffix + 1);
  const auto count =
      whole_text_as<std::uint64_t>(text.substr(0, text.size() - (shift > 0 ? 1 : 0)));
  if (!count || *count << shift >> shift != *count)
    refuse_value(option, text, "a number of bytes, such as 512 or 2G");
  return *count << shift;
}

Shape parse_shape(std::string_view option, std::string_view text) {
  const std::optional<Shape> shape = shape_from(text);
  if (!shape) refuse_value(option, text, "lengths of 1 or more, such as 721,1440");
  return *shape;
}

Element parse_dtype(std::string_view option, std::string_view text) {
  const std::optional<Element> type = raw_type_named(text);
  if (!type)
    refuse_value(
        option, text,
        "f16, bf16, f32, f64, f128, i8 to i64 or u8 to u64, with \"be\" after it for big-endian, "
        "f80, or an 8-bit float such as f8e4m3");
  return *type;
}

}  // namespace repdiff
