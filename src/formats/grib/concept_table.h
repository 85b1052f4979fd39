// One of ecCodes' files of entries like: 't' = { discipline = 0 ; parameterCategory = 0 ; ... }
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

namespace repdiff::grib {

// "key = value ;"
struct Condition {
  std::string_view key;
  std::int64_t value;
};

// A condition's share of an entry's index, which is made of the numbers that every definition of a
// parameter fixes.
std::uint64_t index_bits(std::string_view key, std::int64_t value);

// Thread-safe. Entries are parsed only when asked for, since a run needs a few of thousands.
class ConceptTable {
 public:
  struct Entry {
    std::uint64_t index;
    std::string_view value;
    std::vector<Condition> conditions;
  };

  // The text must outlive it.
  explicit ConceptTable(std::string_view text);
  ConceptTable(const ConceptTable&) = delete;
  ConceptTable& operator=(const ConceptTable&) = delete;

  std::span<const Entry> entries_at(std::uint64_t index) const;
  // The first entry with that value, by index; null if there is none.
  const Entry* find(std::string_view value) const;

 private:
  // The entries whose indexes share their low byte.
  struct Group {
    std::once_flag is_indexed;
    std::vector<Entry> by_index;
  };

  const std::vector<Entry>& indexed(std::size_t group) const;

  std::string_view text_;
  // For each entry, where it starts in the text, times 256, plus its group.
  std::vector<std::uint64_t> starts_;
  mutable std::array<Group, 256> groups_;
};

}  // namespace repdiff::grib
