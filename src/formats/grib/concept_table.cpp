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

// A text or an expression becomes a number that no header value equals.
std::int64_t value_of(std::string_view written) {
  written = trimmed(written);
  std::int64_t value = written == "missing()" ? Keys::kMissing : INT64_MIN;
  std::from_chars(written.data(), written.data() + written.size(), value);
  return value;
}

std::vector<Condition> conditions_in(std::string_view text) {
  std::vector<Condition> conditions;
  for (std::size_t end = 0; (end = text.find(';')) != kNotFound; text.remove_prefix(end + 1)) {
    const std::size_t equals = std::min(text.find('='), end - 1);
    conditions.push_back(
        {trimmed(text.substr(0, equals)), value_of(text.substr(equals + 1, end - equals - 1))});
  }
  return conditions;
}

// The low byte of an entry's index, without reading its other conditions.
std::uint8_t group_of(std::string_view entry) {
  std::size_t key = entry.find("parameterNumber");
  if (key == kNotFound) key = entry.find("indicatorOfParameter");
  const std::size_t equals = entry.find('=', key);
  if (equals == kNotFound) return 0;
  return static_cast<std::uint8_t>(
      value_of(entry.substr(equals + 1, entry.find(';', equals) - equals - 1)));
}

}  // namespace

std::uint64_t index_bits(std::string_view key, std::int64_t value) {
  const auto octet = static_cast<std::uint64_t>(value & 255);
  if (key == "parameterNumber" || key == "indicatorOfParameter") return octet;
  if (key == "parameterCategory" || key == "table2Version") return octet << 8;
  return key == "discipline" ? octet << 16 : 0;
}

ConceptTable::ConceptTable(std::string_view text) : text_(text) {
  std::string_view rest = text;
  while (!(rest = trimmed(rest)).empty()) {
    const bool is_entry = rest.front() == '\'' || rest.front() == '"';
    const std::size_t end = std::min(rest.find(is_entry ? '}' : '\n'), rest.size() - 1);
    if (is_entry)
      starts_.push_back((rest.data() - text.data()) * groups_.size() +
                        group_of(rest.substr(0, end)));
    rest.remove_prefix(end + 1);
  }
}

const std::vector<ConceptTable::Entry>& ConceptTable::indexed(std::size_t group) const {
  std::vector<Entry>& entries = groups_[group].by_index;
  std::call_once(groups_[group].is_indexed, [&] {
    for (const std::uint64_t start : starts_) {
      if (start % groups_.size() != group) continue;
      std::string_view text = text_.substr(start / groups_.size());
      text = text.substr(0, text.find('}'));
      const std::size_t closing_quote = text.find(text.front(), 1);
      const std::size_t brace = text.find('{', closing_quote);
      if (brace == kNotFound) continue;
      Entry& entry = entries.emplace_back(
          Entry{0, text.substr(1, closing_quote - 1), conditions_in(text.substr(brace + 1))});
      for (const auto& [key, value] : entry.conditions) entry.index |= index_bits(key, value);
    }
    std::ranges::stable_sort(entries, {}, &Entry::index);
  });
  return entries;
}

std::span<const ConceptTable::Entry> ConceptTable::entries_at(std::uint64_t index) const {
  const std::vector<Entry>& entries = indexed(index % groups_.size());
  return {std::ranges::lower_bound(entries, index, {}, &Entry::index),
          std::ranges::upper_bound(entries, index, {}, &Entry::index)};
}

const ConceptTable::Entry* ConceptTable::find(std::string_view value) const {
  const Entry* first = nullptr;
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    const std::vector<Entry>& entries = indexed(group);
    const auto found = std::ranges::find(entries, value, &Entry::value);
    if (found != entries.end() && (first == nullptr || found->index < first->index))
      first = &*found;
  }
  return first;
}

}  // namespace repdiff::grib
