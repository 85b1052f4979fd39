// Text from users' files, made inert for each kind of document. All of it is printable() first.
#pragma once

#include <string>
#include <string_view>

namespace repdiff {

// For the content or a quoted attribute of XML 1.0 or HTML.
std::string xml_text(std::string_view text);

// A field of RFC 4180 that no spreadsheet takes for a formula.
std::string csv_field(std::string_view text);

// A code span, the only place where GitHub and GitLab make no links and mentions.
std::string markdown_code(std::string_view text);

}  // namespace repdiff
