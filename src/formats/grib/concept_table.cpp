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

std::uint64_t index_of(std::string_view conditions) {
  std::uint64_t index = 0;
  all_conditions(conditions, [&](std::string_view key, std::int64_t value) {
    index |= index_bits(key, value);
    return true;
  });
  return index;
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
}

const std::vector<ConceptTable::Entry>& ConceptTable::indexed(Group& group) {
  std::call_once(group.is_indexed, [&] {
    group.by_index = group.as_written;
    for (Entry& entry : group.by_index) entry.index = index_of(entry.conditions);
    std::ranges::stable_sort(group.by_index, {}, &Entry::index);
  });
  return group.by_index;
}

std::span<const ConceptTable::Entry> ConceptTable::entries_at(std::uint64_t index) const {
  const std::vector<Entry>& entries = indexed(groups_[index % groups_.size()]);
  return {std::ranges::lower_bound(entries, index, {}, &Entry::index),
          std::ranges::upper_bound(entries, index, {}, &Entry::index)};
}

const ConceptTable::Entry* ConceptTable::find(std::string_view value) const {
  const Entry* first = nullptr;
  for (Group& group : groups_) {
    const std::vector<Entry>& entries = indexed(group);
    const auto found = std::ranges::find(entries, value, &Entry::value);
    if (found != entries.end() && (first == nullptr || found->index < first->index))
      first = &*found;
  }
  return first;
}

void ConceptTable::add(std::string_view text) {
  const std::size_t closing_quote = text.find(text.front(), 1);
  const std::size_t brace = text.find('{', closing_quote);
  if (brace == kNotFound) return;
  const std::string_view conditions = text.substr(brace + 1);
  std::size_t start = conditions.find("parameterNumber");
  if (start == kNotFound) start = conditions.find("indicatorOfParameter");
  const std::string_view rest = conditions.substr(std::min(start, conditions.size()));
  const std::uint64_t low_byte = index_of(rest.substr(0, rest.find(';') + 1));
  groups_[low_byte % groups_.size()].as_written.push_back(
      {0, text.substr(1, closing_quote - 1), conditions});
}

}  // namespace repdiff::grib
