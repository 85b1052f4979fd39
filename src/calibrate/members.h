// Prepares the results of the trusted runs to be learnt from, and says which cannot be.
#pragma once

#include <string>
#include <vector>

#include "calibrate/steps.h"

namespace repdiff {

// The files of each run.
std::vector<Member> members_of(std::vector<FileResult> files, std::span<const Run> runs);

// Removes the timings from all members, and returns them with the lines that vary.
std::vector<LearntExclusions> take_out_timings(std::vector<Member>& members);

// What keeps a member from passing whatever the limits.
struct Defect {
  std::size_t member = 0;
  Verdict verdict = Verdict::error;
  std::string reason;
  // The option that leaves it out.
  std::string remedy;
};

std::vector<Defect> defects_of(std::span<const Member> members);

// Removes such variables and files from all members, with all else that they do not have in common.
void keep_common(std::vector<Member>& members);

// A sentence for each member's first defect, and what may help.
std::vector<std::string> defect_texts(std::span<const Defect> defects,
                                      std::span<const Member> members);

// Removes members that repeat the reference or an earlier member, as two builds often do, and
// returns a sentence for each. If all repeat the reference, the first is kept.
std::vector<std::string> drop_copies(std::vector<Member>& members);

bool is_equal_to_reference(const Member& member);

}  // namespace repdiff
