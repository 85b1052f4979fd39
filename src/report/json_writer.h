// Writes JSON piece by piece, since a tree of a million slices would take gigabytes.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/report.h"

namespace repdiff {

class JsonWriter {
 public:
  // With `out`, the text goes there as it grows, and take() gives only the rest.
  explicit JsonWriter(TextSink out = {}) : out_(std::move(out)) {}

  // Each of these calls `body`, which writes what is inside.
  void object(auto body) { enclose('{', body, '}'); }
  void list(auto body) { enclose('[', body, ']'); }
  // Starts on a line of its own, and stays on it.
  void compact_object(auto body) {
    open('{');
    const bool was_compact = std::exchange(compact_, true);
    body();
    close('}');
    compact_ = was_compact;
  }

  // `name` must need no escaping.
  JsonWriter& key(std::string_view name);

  // As ASCII that is also safe in a CI log and in an HTML script element.
  void value(std::string_view text);
  // What is not finite becomes "inf", "-inf" or "nan".
  void value(double number);
  void value(std::unsigned_integral auto count) { literal(std::to_string(count)); }
  template <class T>
  void value(const std::optional<T>& maybe) {
    maybe ? value(*maybe) : literal("null");
  }
  template <class T>
  void value(const std::vector<T>& items) {
    list([&] {
      for (const T& item : items) value(item);
    });
  }
  // Text that is JSON already.
  void literal(std::string_view json);

  void field(std::string_view name, const auto& content) { key(name).value(content); }

  std::string take() { return std::move(text_ += '\n'); }

 private:
  void enclose(char opening, auto& body, char closing) {
    open(opening);
    body();
    close(closing);
  }
  void open(char bracket);
  void close(char bracket);
  void start_item();
  void new_line();

  TextSink out_;
  std::string text_;
  std::size_t depth_ = 0;
  bool compact_ = false;
  bool after_key_ = false;
  // Whether the innermost object or list has nothing in it yet.
  bool empty_ = true;
};

}  // namespace repdiff
