#include "report/escape.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/printable.h"

namespace repdiff {
namespace {

bool is_one_of(char byte, std::string_view set) { return std::ranges::count(set, byte) > 0; }

std::string escaped(std::string_view text, std::string_view special,
                    fmt::format_string<int> escape) {
  std::string safe;
  for (const char byte : printable(text)) {
    if (is_one_of(byte, special)) {
      safe += fmt::format(escape, int{byte});
    } else {
      safe += byte;
    }
  }
  return safe;
}

}  // namespace

std::string xml_text(std::string_view text) { return escaped(text, "<>&\"'", "&#{};"); }

std::string csv_field(std::string_view text) {
  std::string field;
  bool may_start_cell = true;
  for (const char byte : printable(text)) {
    if (may_start_cell && is_one_of(byte, "=+-@")) field += '\'';
    if (byte == '"') field += '"';
    field += byte;
    // Where the decimal mark is a comma, spreadsheets split at semicolons.
    may_start_cell = byte == ';' || (may_start_cell && is_one_of(byte, " \""));
  }
  return field.find_first_of(",\"") == std::string::npos ? field : '"' + field + '"';
}

std::string markdown_code(std::string_view text) {
  // Renderers disagree on a backslash before "|", and bots find their comments by "<!--".
  return text.empty() ? "" : '`' + escaped(text, "`|<", "\\x{:x}") + '`';
}

}  // namespace repdiff
