// All that concerns two files but their values: what to compare, notes, maps and the verdict.
#pragma once

#include <span>
#include <vector>

#include "engine/contest.h"
#include "model/result.h"

namespace repdiff {

class FilePair {
 public:
  FilePair(FileResult& result, const Input& a, const Input& b, const Scope& scope)
      : result_(result), a_(a), b_(b), scope_(scope), settings_(scope.settings) {}

  // What is left to compare. Nothing if the result is complete already, as it is for files of no
  // known type. Throws Error.
  std::optional<Contender> prepare(Communicator* communicator);

  // With the results for the contender's series.
  void conclude(const Contender& contender, std::vector<VariableResult> variables,
                std::size_t maps);

 private:
  void compare_bytes(Communicator* communicator);
  std::vector<Match> chosen_matches(const Dataset& a, const Dataset& b);
  void allow_absent(std::vector<Match>& matches, const Variable* Match::*side,
                    bool Criteria::*allowed, std::string_view where);
  void add_notes();
  void note_slices(const std::vector<Series>& series) const;

  FileResult& result_;
  const Input& a_;
  const Input& b_;
  const Scope& scope_;
  const Settings& settings_;
  std::vector<Match> matches_;
  // What matches point to, besides the files' own variables.
  ChosenAttributes attributes_;
  std::vector<std::unique_ptr<Variable>> aligned_times_;
};

}  // namespace repdiff
