// One of ecCodes' files of entries like: 't' = { discipline = 0 ; parameterCategory = 0 ; ... }
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace repdiff::grib {

// Calls `visit` with each "key = value ;" until it returns false, and tells whether it never did.
bool all_conditions(std::string_view text,
                    const std::function<bool(std::string_view, std::int64_t)>& visit);

// The bits of the numbers that every definition of a parameter fixes.
std::uint64_t index_bits(std::string_view key, std::int64_t value);

class ConceptTable {
 public:
  struct Entry {
    std::uint64_t index;
    std::string_view value;
    std::string_view conditions;
  };

  explicit ConceptTable(std::string text);
  ConceptTable(const ConceptTable&) = delete;
  ConceptTable& operator=(const ConceptTable&) = delete;

  std::span<const Entry> entries_at(std::uint64_t index) const;
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  void add(std::string_view text);

  std::string text_;
  std::vector<Entry> entries_;
};

}  // namespace repdiff::grib
