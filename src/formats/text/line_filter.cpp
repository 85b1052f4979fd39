#include "formats/text/line_filter.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>

#include "formats/read_options.h"
#include "model/error.h"

namespace repdiff::text {
namespace {

[[noreturn]] void refuse(const std::string& pattern, int code) {
  std::array<char, 256> cause{};
  pcre2_get_error_message(code, reinterpret_cast<PCRE2_UCHAR*>(cause.data()), cause.size());
  throw Error("--ignore-lines takes a regular expression, and fails on \"" + pattern +
              "\": " + cause.data());
}

}  // namespace

struct LineFilter::Pattern {
  std::string text;
  std::shared_ptr<pcre2_code> code;
  std::shared_ptr<pcre2_match_data> match;
};

LineFilter::LineFilter(const std::vector<std::string>& patterns) {
  for (const std::string& text : patterns) {
    // An unset shell variable must not drop every line.
    if (text.empty()) throw Error("--ignore-lines needs a value");
    int failure = 0;
    PCRE2_SIZE where = 0;
    pcre2_code* code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0,
                                     &failure, &where, nullptr);
    if (code == nullptr) refuse(text, failure);
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    patterns_.push_back({text,
                         {code, pcre2_code_free},
                         {pcre2_match_data_create(1, nullptr), pcre2_match_data_free}});
  }
}

LineFilter::~LineFilter() = default;

bool LineFilter::drops(std::string_view line) const {
  const auto matches = [&](const Pattern& pattern) {
    const int found = pcre2_match(pattern.code.get(), reinterpret_cast<PCRE2_SPTR>(line.data()),
                                  line.size(), 0, 0, pattern.match.get(), nullptr);
    if (found < PCRE2_ERROR_NOMATCH) refuse(pattern.text, found);
    return found >= 0;
  };
  return std::ranges::any_of(patterns_, matches);
}

}  // namespace repdiff::text

void repdiff::check_line_patterns(const std::vector<std::string>& patterns) {
  const text::LineFilter tried(patterns);
}
