#include "formats/safetensors/json.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "model/error.h"

namespace repdiff::safetensors {
namespace {

using Kind = Literal::Kind;

class Builder final : public nlohmann::json::json_sax_t {
 public:
  explicit Builder(const TakeEntry& take_entry) : take_entry_(take_entry) {}

  Literal take() { return std::move(open_.front().items.front()); }

  bool null() override { return add({.text = "null"}); }
  bool boolean(bool value) override {
    return add({.kind = Kind::boolean, .text = value ? "true" : "false"});
  }
  bool number_integer(number_integer_t value) override {
    return add({.text = std::to_string(value)});
  }
  bool number_unsigned(number_unsigned_t value) override {
    return add({.kind = Kind::count, .text = std::to_string(value), .count = value});
  }
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    return add({.text = text});
  }
  bool string(string_t& text) override { return add({.kind = Kind::string, .text = text}); }
  bool binary(binary_t& /*bytes*/) override { return add({}); }
  bool key(string_t& text) override {
    key_ = text;
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return start(Kind::dictionary); }
  bool start_array(std::size_t /*size*/) override { return start(Kind::list); }
  bool end_object() override {
    open_.back().require_unique_keys();
    return end_array();
  }
  bool end_array() override {
    Literal done = std::move(open_.back());
    open_.pop_back();
    append(std::move(done));
    return true;
  }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*cause*/) override {
    throw Error("it is not valid JSON at byte " + std::to_string(position));
  }

 private:
  // Enough for half a million tensors, and little enough for their tree to fit in memory.
  static constexpr std::size_t kMaxValues = 5'000'000;

  Literal entered(Literal value) {
    if (++values_ > kMaxValues) throw Error("it has more than 5,000,000 values");
    value.key = std::exchange(key_, {});
    return value;
  }
  bool add(Literal value) {
    append(entered(std::move(value)));
    return true;
  }
  void append(Literal value) {
    if (take_entry_ && open_.size() == 2 && open_.back().kind == Kind::dictionary) {
      take_entry_(value);
      value = {.key = std::move(value.key)};
    }
    open_.back().items.push_back(std::move(value));
  }
  bool start(Kind kind) {
    if (open_.size() > Literal::kMaxDepth) throw Error("it is nested more than 64 deep");
    open_.push_back(entered({.kind = kind}));
    return true;
  }

  const TakeEntry& take_entry_;
  std::vector<Literal> open_ = std::vector<Literal>(1);
  std::string key_;
  std::size_t values_ = 0;
};

}  // namespace

Literal parse_json(std::string_view text, const TakeEntry& take_entry) {
  // The parser would stop at a zero byte and ignore the rest.
  if (text.find('\0') != std::string_view::npos) throw Error("it holds a zero byte");
  Builder builder(take_entry);
  nlohmann::json::sax_parse(text, &builder);
  return builder.take();
}

}  // namespace repdiff::safetensors
