#include "formats/grib/concept_table.h"

#include <algorithm>
#include <charconv>

#include "formats/grib/identity.h"

namespace repdiff::grib {
namespace {

constexpr auto kNotFound = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && text.front() <= ' ') text.remove_prefix(1);
  while (!text.empty() && text.back() <= ' ') text.remove_suffix(1);
  return text;
}

}  // namespace

bool all_conditions(std::string_view text,
                    const std::function<bool(std::string_view, std::int64_t)>& visit) {
  for (std::size_t end = 0; (end = text.find(';')) != kNotFound; text.remove_prefix(end + 1)) {
    const std::size_t equals = std::min(text.find('='), end - 1);
    const std::string_view written = trimmed(text.substr(equals + 1, end - equals - 1));
    // No header value equals a text or an expression.
    std::int64_t value = written == "missing()" ? Keys::kMissing : INT64_MIN;
    std::from_chars(written.data(), written.data() + written.size(), value);
    if (!visit(trimmed(text.substr(0, equals)), value)) return false;
  }
  return true;
}

std::uint64_t index_bits(std::string_view key, std::int64_t value) {
  const auto octet = static_cast<std::uint64_t>(value & 255);
  if (key == "parameterNumber" || key == "indicatorOfParameter") return octet;
  if (key == "parameterCategory" || key == "table2Version") return octet << 8;
  return key == "discipline" ? octet << 16 : 0;
}

ConceptTable::ConceptTable(std::string text) : text_(std::move(text)) {
  std::string_view rest = text_;
  while (!(rest = trimmed(rest)).empty()) {
    const bool is_entry = rest.front() == '\'' || rest.front() == '"';
    const std::size_t end = std::min(rest.find(is_entry ? '}' : '\n'), rest.size() - 1);
    if (is_entry) add(rest.substr(0, end));
    rest.remove_prefix(end + 1);
  }
  std::ranges::stable_sort(entries_, {}, &Entry::index);
}

std::span<const ConceptTable::Entry> ConceptTable::entries_at(std::uint64_t index) const {
  return {std::ranges::lower_bound(entries_, index, {}, &Entry::index),
          std::ranges::upper_bound(entries_, index, {}, &Entry::index)};
}

void ConceptTable::add(std::string_view text) {
  const std::size_t closing_quote = text.find(text.front(), 1);
  const std::size_t brace = text.find('{', closing_quote);
  if (brace == kNotFound) return;
  Entry entry{0, text.substr(1, closing_quote - 1), text.substr(brace + 1)};
  all_conditions(entry.conditions, [&](std::string_view key, std::int64_t value) {
    entry.index |= index_bits(key, value);
    return true;
  });
  entries_.push_back(entry);
}

}  // namespace repdiff::grib
