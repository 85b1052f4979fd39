// --ignore-lines.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace repdiff::text {

// For one thread.
class LineFilter {
 public:
  // Regular expressions as Perl and Python write them. Throws Error for one that is malformed or
  // empty.
  explicit LineFilter(const std::vector<std::string>& patterns);
  ~LineFilter();

  // Whether a pattern matches somewhere in the line.
  bool drops(std::string_view line) const;

 private:
  struct Pattern;
  std::vector<Pattern> patterns_;
};

}  // namespace repdiff::text
