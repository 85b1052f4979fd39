// The ways in which a verdict is written. A Judgement starts as `error`. values.cpp, for numbers,
// sketches.cpp, for fingerprints, and variable.cpp, for text and equal bytes, give it a first
// verdict. Only outliers.cpp and text/last_place.cpp may then replace a failure; all other checks
// can only fail it.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "repdiff/verdict.h"

namespace repdiff {

inline Judgement passing(Statistics statistics, bool is_identical) {
  return {is_identical ? Verdict::identical : Verdict::close, std::move(statistics)};
}

inline Judgement cannot_compare(std::string reason) { return {.reason = std::move(reason)}; }

// For a cause that no limit can excuse. The numbers stay.
inline void fail(Judgement& judgement, std::string reason, std::optional<Place> evidence = {}) {
  judgement.verdict = Verdict::different;
  judgement.reason = std::move(reason);
  judgement.evidence = std::move(evidence);
  judgement.would_pass = {};
}

}  // namespace repdiff
