#include "formats/numpy/python_literal.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "formats/io/elements.h"

namespace repdiff::numpy {
namespace {

using Kind = Literal::Kind;

class Parser {
 public:
  Parser(std::string_view text, bool is_utf8) : text_(text), is_utf8_(is_utf8) {}

  Literal whole() {
    Literal root = value(0);
    skip_blanks();
    if (at_ < text_.size()) fail();
    return root;
  }

 private:
  [[noreturn]] void fail() const {
    throw Error("it is not a Python literal at byte " + std::to_string(at_));
  }

  void skip_blanks() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

  bool take(std::string_view word) {
    skip_blanks();
    if (!text_.substr(at_).starts_with(word)) return false;
    at_ += word.size();
    return true;
  }

  char next() {
    if (at_ == text_.size()) fail();
    return text_[at_++];
  }

  std::uint64_t digits(int base, std::size_t at_most) {
    const std::string_view rest = text_.substr(at_, at_most);
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number, base);
    if (error != std::errc()) fail();
    at_ = static_cast<std::size_t>(end - text_.data());
    return number;
  }

  Literal value(std::size_t depth) {
    if (depth > Literal::kMaxDepth) throw Error("it is nested more than 64 deep");
    if (take("{")) return sequence(Kind::dictionary, "}", depth);
    if (take("[")) return sequence(Kind::list, "]", depth);
    if (take("(")) return sequence(Kind::tuple, ")", depth);
    for (const char* word : {"True", "False"}) {
      if (take(word)) return {.kind = Kind::boolean, .text = word};
    }
    // Python 2 wrote u'name' and 3L.
    take("u");
    if (take("'") || take("\"")) return {.kind = Kind::string, .text = string(text_[at_ - 1])};
    const std::uint64_t count = digits(10, std::string_view::npos);
    take("L");
    return {.kind = Kind::count, .text = std::to_string(count), .count = count};
  }

  Literal sequence(Kind kind, std::string_view end, std::size_t depth) {
    Literal all{.kind = kind};
    while (!take(end)) {
      std::string key;
      if (kind == Kind::dictionary) {
        key = value(depth + 1).as(Kind::string).text;
        if (!take(":")) fail();
      }
      all.items.emplace_back(value(depth + 1)).key = std::move(key);
      if (take(end)) break;
      if (!take(",")) fail();
    }
    if (kind == Kind::dictionary) all.require_unique_keys();
    return all;
  }

  std::string string(char quote) {
    std::string text;
    for (char c = next(); c != quote; c = next()) {
      if (c == '\\') {
        append_code_point(text, escaped());
      } else if (is_utf8_) {
        text += c;
      } else {
        append_code_point(text, static_cast<unsigned char>(c));
      }
    }
    return text;
  }

  std::uint32_t escaped() {
    const char c = next();
    if (const std::size_t width = std::string_view("xuU").find(c); width != std::string_view::npos)
      return static_cast<std::uint32_t>(digits(16, std::size_t{2} << width));
    const std::size_t simple = std::string_view("\\'\"nrt").find(c);
    if (simple == std::string_view::npos) fail();
    return static_cast<unsigned char>("\\'\"\n\r\t"[simple]);
  }

  std::string_view text_;
  bool is_utf8_;
  std::size_t at_ = 0;
};

}  // namespace

Literal parse_python(std::string_view text, bool is_utf8) { return Parser(text, is_utf8).whole(); }

}  // namespace repdiff::numpy
