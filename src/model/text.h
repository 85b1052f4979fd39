// Numbers as people read them. The kernel's library uses this too, so it needs no formatting
// library.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "repdiff/verdict.h"

namespace repdiff {

// Up to `digits` significant digits: "0.0312", "1.2e-07".
std::string number_text(double number, int digits = 3);

// The fewest digits that read back as the same number.
std::string exact_text(double number);

// Two significant digits, rounded up, so that a limit which is shown really holds.
std::string limit_text(double limit);

// "1 value", "1,024 values".
std::string count_text(std::uint64_t count);
std::string count_text(std::uint64_t count, std::string_view noun);

// Of ASCII letters only.
std::string lower_case(std::string text);

// The parts between the separators, empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);

// "a, b, c and 4 more"
std::string list_text(const std::vector<std::string>& items, std::size_t at_most);

// "a: cause; and b: cause", without those that are empty or repeated.
std::string failures_text(const std::vector<std::string>& failures);

// In single quotes, as one word for a shell.
std::string shell_quoted(std::string_view text);
// The same, unless it needs no quotes.
std::string shell_word(std::string_view text);

// A long text cut down to the part around byte `focus`.
std::string excerpt(std::string_view text, std::size_t focus);

// Two values with enough digits to tell them apart.
std::pair<std::string, std::string> contrast_texts(const Value& a, const Value& b);

// "0x1.8p+1"; empty unless it is an unmasked float.
std::string hex_text(const Value& value);

std::string_view name_of(Verdict verdict);

// "--atol 0.5 or --ulps 4, with --norm-tol 1e-06": the options that give this tolerance.
std::string options_text(const Tolerance& tolerance, std::string (*limit)(double));

}  // namespace repdiff
