#include "model/result.h"

#include "model/text.h"

namespace repdiff {

std::string runs_text(const RunResult& result) {
  std::vector<std::string> paths;
  paths.reserve(result.runs.size());
  for (const Run& run : result.runs) paths.push_back(run.path);
  return list_text(paths, 3);
}

std::optional<unsigned> digits_of_agreement(const Statistics& numbers) {
  if (numbers.mismatched > 0) return 0;
  if (numbers.max_rel == 0) return std::nullopt;
  // Without a logarithm, whose last bit may differ from one library to the next.
  unsigned digits = 0;
  double power = 10;
  for (; numbers.max_rel * power <= 1; power *= 10) ++digits;
  return digits;
}

}  // namespace repdiff
