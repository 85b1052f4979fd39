#include "model/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "model/dtype.h"

#include "model/numeral.h"

namespace repdiff {
namespace {

template <class... Arguments>
std::string chars(Arguments... arguments) {
  std::array<char, 64> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), arguments...).ptr};
}

std::string value_text(const Value& value, int digits) {
  if (value.masked) return "masked";
  if (is_integer(value.dtype) && !value.exact.empty()) return value.exact;
  if (std::isnan(value.number)) return "NaN";
  // Digits past those that identify a value are noise.
  const std::string shortest =
      size_of(value.dtype) <= 4 && static_cast<float>(value.number) == value.number
          ? chars(static_cast<float>(value.number))
          : chars(value.number);
  const std::string rounded = number_text(value.number, digits);
  return shortest.size() <= rounded.size() ? shortest : rounded;
}

}  // namespace

std::string number_text(double number, int digits) {
  return chars(number, std::chars_format::general, digits);
}

std::string exact_text(double number) { return chars(number); }

std::string limit_text(double limit) {
  std::string text = number_text(limit, 2);
  for (double raised = limit; std::isfinite(raised); text = number_text(raised, 2)) {
    double shown = 0;
    std::from_chars(text.data(), text.data() + text.size(), shown);
    if (shown >= limit) return shown >= 100 && shown < 1e6 ? number_text(shown, 6) : text;
    raised = std::nextafter(raised * 1.004, HUGE_VAL);
  }
  return text;
}

std::string count_text(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string count_text(std::uint64_t count, std::string_view noun) {
  return count_text(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string lower_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t from = 0; from <= text.size(); from += parts.back().size() + 1)
    parts.push_back(text.substr(from, text.find(separator, from) - from));
  return parts;
}

std::string list_text(const std::vector<std::string>& items, std::size_t at_most) {
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), at_most); ++i)
    text += (i > 0 ? ", " : "") + items[i];
  if (items.size() > at_most) text += " and " + count_text(items.size() - at_most) + " more";
  return text;
}

std::string failures_text(const std::vector<std::string>& failures) {
  std::string text;
  for (auto failure = failures.begin(); failure != failures.end(); ++failure) {
    if (failure->empty() || std::find(failures.begin(), failure, *failure) != failure) continue;
    text += (text.empty() ? "" : "; and ") + *failure;
  }
  return text;
}

std::string shell_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + '\'';
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char letter) {
    return text::is_ascii_letter(letter) || text::is_digit(letter) ||
           std::string_view("_-+=:,./").find(letter) != std::string_view::npos;
  };
  return std::ranges::all_of(text, is_plain) ? std::string(text) : shell_quoted(text);
}

std::string excerpt(std::string_view text, std::size_t focus) {
  constexpr std::size_t kLength = 48;
  if (text.size() <= kLength) return std::string(text);
  const auto character_start = [&](std::size_t at) {
    while (at < text.size() && (text[at] & 0xc0) == 0x80) ++at;
    return std::min(at, text.size());
  };
  const std::size_t from = focus < kLength / 2 ? 0 : character_start(focus - kLength / 4);
  const std::size_t to = character_start(from + kLength);
  return (from > 0 ? "..." : "") + std::string(text.substr(from, to - from)) +
         (to < text.size() ? "..." : "");
}

std::pair<std::string, std::string> contrast_texts(const Value& a, const Value& b) {
  if (a.dtype == DType::text) {
    const auto shared =
        static_cast<std::size_t>(std::ranges::mismatch(a.exact, b.exact).in1 - a.exact.begin());
    return {'"' + excerpt(a.exact, shared) + '"', '"' + excerpt(b.exact, shared) + '"'};
  }
  int digits = 6;
  while (digits < 17 && number_text(a.number, digits - 1) == number_text(b.number, digits - 1)) {
    ++digits;
  }
  std::pair texts{value_text(a, digits), value_text(b, digits)};
  if (texts.first != texts.second) return texts;
  const auto in_full = [](const Value& value, const std::string& text) {
    if (value.dtype == DType::f128 && !value.exact.empty()) return value.exact;
    return is_float(value.dtype) && std::isfinite(value.number) ? exact_text(value.number) : text;
  };
  return {in_full(a, texts.first), in_full(b, texts.second)};
}

std::string hex_text(const Value& value) {
  if (value.masked || !is_float(value.dtype)) return {};
  if (value.dtype == DType::f128 && !value.exact.empty()) return value.exact;
  const double number = value.number;
  if (!std::isfinite(number)) return chars(number);
  return (std::signbit(number) ? "-0x" : "0x") + chars(std::fabs(number), std::chars_format::hex);
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames = {"identical", "close", "different", "error"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::string options_text(const Tolerance& tolerance, std::string (*limit)(double)) {
  std::string text;
  const auto add = [&](std::string_view joint, const std::string& option) {
    if (!text.empty()) text += joint;
    text += option;
  };
  if (tolerance.atol) add(" or ", "--atol " + limit(*tolerance.atol));
  if (tolerance.rtol) add(" or ", "--rtol " + limit(*tolerance.rtol));
  if (tolerance.ulps) add(" or ", "--ulps " + std::to_string(*tolerance.ulps));
  if (tolerance.norm_tol) add(", with ", "--norm-tol " + limit(*tolerance.norm_tol));
  if (tolerance.exact) add(", with ", "--exact");
  return text;
}

}  // namespace repdiff
