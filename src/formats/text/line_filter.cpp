#include "formats/text/line_filter.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>

#include "model/error.h"

namespace repdiff::text {

struct LineFilter::Pattern {
  Pattern(std::string option_name, std::string pattern)
      : option(std::move(option_name)), text(std::move(pattern)) {
    // An unset shell variable must not match every line.
    if (text.empty()) throw Error(option + " needs a value");
    int failure = 0;
    PCRE2_SIZE where = 0;
    code.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0, &failure,
                             &where, nullptr),
               pcre2_code_free);
    if (!code) refuse(failure);
    pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE);
  }

  bool matches(std::string_view line) const {
    const int found = pcre2_match(code.get(), reinterpret_cast<PCRE2_SPTR>(line.data()),
                                  line.size(), 0, 0, match.get(), nullptr);
    if (found < PCRE2_ERROR_NOMATCH) refuse(found);
    return found >= 0;
  }

  [[noreturn]] void refuse(int failure) const {
    std::array<char, 256> cause{};
    pcre2_get_error_message(failure, reinterpret_cast<PCRE2_UCHAR*>(cause.data()), cause.size());
    throw Error(option + " takes a regular expression, and fails on \"" + text +
                "\": " + cause.data());
  }

  std::string option;
  std::string text;
  std::shared_ptr<pcre2_code> code;
  std::shared_ptr<pcre2_match_data> match{pcre2_match_data_create(1, nullptr),
                                          pcre2_match_data_free};
};

LineFilter::LineFilter(const ReadOptions& options) {
  for (const std::string& text : options.ignore_lines)
    ignored_.emplace_back("--ignore-lines", text);
  for (const std::string& text : options.only_lines) kept_.emplace_back("--only-lines", text);
}

LineFilter::~LineFilter() = default;

bool LineFilter::drops(std::string_view line) const {
  const auto matches = [&](const Pattern& pattern) { return pattern.matches(line); };
  return (!kept_.empty() && std::ranges::none_of(kept_, matches)) ||
         std::ranges::any_of(ignored_, matches);
}

}  // namespace repdiff::text

void repdiff::check_line_patterns(const ReadOptions& options) {
  const text::LineFilter tried(options);
}
