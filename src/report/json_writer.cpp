#include "report/json_writer.h"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace repdiff {

void JsonWriter::new_line() {
  constexpr std::size_t kPiece = 1 << 16;
  if (compact_) return;
  if (out_ && text_.size() >= kPiece) {
    out_(text_);
    text_.clear();
  }
  text_.append(1, '\n').append(depth_, ' ');
}

void JsonWriter::start_item() {
  if (std::exchange(after_key_, false) || depth_ == 0) return;
  if (!std::exchange(empty_, false)) text_ += ',';
  new_line();
}

void JsonWriter::open(char bracket) {
  start_item();
  text_ += bracket;
  ++depth_;
  empty_ = true;
}

void JsonWriter::close(char bracket) {
  --depth_;
  if (!std::exchange(empty_, false)) new_line();
  text_ += bracket;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  start_item();
  text_.append(1, '"').append(name).append(compact_ ? "\":" : "\": ");
  after_key_ = true;
  return *this;
}

void JsonWriter::literal(std::string_view json) {
  start_item();
  text_ += json;
}

void JsonWriter::value(std::string_view text) {
  using nlohmann::json;
  start_item();
  const auto is_plain = [](char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '<' && byte != '#';
  };
  if (std::ranges::all_of(text, is_plain)) {
    text_.append(1, '"').append(text) += '"';
    return;
  }
  for (const char byte : json(text).dump(-1, ' ', true, json::error_handler_t::replace)) {
    // "</script>" would end a page's data, and "##[" is a command anywhere in a log's line.
    if (byte == '<' || (byte == '#' && text_.back() == '#')) {
      text_ += fmt::format("\\u{:04x}", int{byte});
    } else {
      text_ += byte;
    }
  }
}

void JsonWriter::value(double number) {
  if (std::isnan(number)) return value("nan");
  if (std::isinf(number)) return value(number > 0 ? "inf" : "-inf");
  fmt::memory_buffer buffer;
  fmt::format_to(fmt::appender(buffer), FMT_COMPILE("{}"), number);
  const std::string_view digits(buffer.data(), buffer.size());
  literal(digits);
  // Otherwise a reader would take it for an integer, and -0 for 0.
  if (digits.find_first_of(".e") == std::string_view::npos) text_ += ".0";
}

}  // namespace repdiff
