// --ignore-lines and --only-lines.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/read_options.h"

namespace repdiff::text {

// For one thread.
class LineFilter {
 public:
  // Regular expressions as Perl and Python write them. Throws Error for one that is malformed or
  // empty.
  explicit LineFilter(const ReadOptions& options);
  ~LineFilter();

  // A pattern may match anywhere in the line.
  bool drops(std::string_view line) const;

 private:
  struct Pattern;
  std::vector<Pattern> ignored_;
  std::vector<Pattern> kept_;
};

}  // namespace repdiff::text
