#include "calibrate/members.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "calibrate/timings.h"
#include "model/text.h"
#include "options/selection.h"

namespace repdiff {
namespace {

using Name = std::pair<std::string, std::string>;

void erase_variables(std::vector<Member>& members, auto is_unwanted) {
  for (Member& member : members) {
    for (FileResult& file : member.files) {
      std::erase_if(file.variables,
                    [&](const VariableResult& variable) { return is_unwanted(file, variable); });
    }
  }
}

bool moves_binary_files(const Member& member) {
  return std::ranges::any_of(member.files, [](const FileResult& file) {
    return !file.is_text && file.verdict != Verdict::identical;
  });
}

bool is_beyond_limits(const VariableResult& variable) {
  return !variable.judgement.passed() && variable.judgement.would_pass.is_auto();
}

void find_defects(const FileResult& file, std::size_t member, std::vector<Defect>& defects) {
  const std::string prefix = file.name.empty() ? "" : file.name + ": ";
  const std::string leave_out = "--exclude-files " + shell_word(literal_pattern(file.name));
  if (!file.reason.empty() && (file.variables.empty() || file.explains_unmatched)) {
    const bool names_itself = file.verdict == Verdict::error;
    defects.push_back({member, file.verdict, (names_itself ? "" : prefix) + file.reason,
                       file.name.empty() ? "" : leave_out});
    return;
  }
  for (const VariableResult& variable : file.variables) {
    if (!is_beyond_limits(variable)) continue;
    const std::string place = variable.location.empty() ? "" : ", " + variable.location;
    defects.push_back(
        {member, variable.judgement.verdict,
         fmt::format("{}{}{}: {}", prefix, variable.name, place, variable.judgement.reason),
         file.is_text && variable.dtype == DType::text
             ? "--ignore-lines"
             : "--exclude " + shell_word(literal_pattern(variable.name))});
  }
}

bool has_same_numbers(const Member& x, const Member& y) {
  const auto numbers = [](const VariableResult& variable) {
    const Statistics& own = variable.judgement.statistics;
    return std::tuple(own.differing, own.norm_diff, own.mean_diff, own.min_diff, own.max_diff);
  };
  return std::ranges::equal(x.files, y.files, [&](const FileResult& f, const FileResult& g) {
    return std::ranges::equal(f.variables, g.variables, {}, numbers, numbers);
  });
}

}  // namespace

std::vector<Member> members_of(std::vector<FileResult> files, std::span<const Run> runs) {
  std::vector<Member> members;
  for (const Run& run : runs) members.push_back({run.path});
  for (FileResult& file : files) members.at(file.run).files.push_back(std::move(file));
  return members;
}

std::vector<LearntExclusions> take_out_timings(std::vector<Member>& members) {
  const bool binary_files_move = std::ranges::any_of(members, moves_binary_files);
  std::set<Name> timings;
  std::set<Name> lines;
  for (const Member& member : members) {
    const bool is_rerun = binary_files_move && !moves_binary_files(member);
    for (const FileResult& file : member.files) {
      for (const std::string& line : file.varying_lines) lines.emplace(file.name, line);
      for (const VariableResult& variable : file.variables) {
        if (variable.is_timing || (is_rerun && may_be_timing(variable)))
          timings.emplace(file.name, variable.name);
      }
    }
  }
  for (Member& member : members) {
    for (FileResult& file : member.files) {
      const auto erased = std::erase_if(file.variables, [&](const VariableResult& variable) {
        return !timings.empty() && timings.contains({file.name, variable.name});
      });
      if (erased > 0 && file.variables.empty()) file.reason.clear();
    }
  }
  std::map<std::string, LearntExclusions> by_file;
  for (const auto& [file, variable] : timings) by_file[file].variables.push_back(variable);
  for (const auto& [file, line] : lines) by_file[file].lines.push_back(line);
  std::vector<LearntExclusions> all;
  for (auto& [file, own] : by_file) all.emplace_back(std::move(own)).file = file;
  return all;
}

std::vector<Defect> defects_of(std::span<const Member> members) {
  std::vector<Defect> defects;
  for (std::size_t i = 0; i < members.size(); ++i) {
    for (const FileResult& file : members[i].files) find_defects(file, i, defects);
  }
  return defects;
}

void keep_common(std::vector<Member>& members) {
  const auto key_of = [](const FileResult& file, const VariableResult& variable) {
    return fmt::format("{}{}{}{}{}", file.name, '\0', variable.name, '\0',
                       variable.slices ? variable.slices->all.size() : 0);
  };
  const auto is_unfit = [](const FileResult& /*file*/, const VariableResult& variable) {
    return !variable.measured || is_beyond_limits(variable);
  };
  erase_variables(members, is_unfit);
  if (members.size() > 1) {
    std::map<std::string, std::set<const Member*>> holders;
    for (const Member& member : members) {
      for (const FileResult& file : member.files) {
        for (const VariableResult& variable : file.variables)
          holders[key_of(file, variable)].insert(&member);
      }
    }
    erase_variables(members, [&](const FileResult& file, const VariableResult& variable) {
      return holders[key_of(file, variable)].size() < members.size();
    });
  }
  for (Member& member : members)
    std::erase_if(member.files, [](const FileResult& file) { return file.variables.empty(); });
}

std::vector<std::string> defect_texts(std::span<const Defect> defects,
                                      std::span<const Member> members) {
  std::map<std::size_t, const Defect*> worst;
  for (const Defect& defect : defects) {
    const Defect*& own = worst.emplace(defect.member, &defect).first->second;
    if (defect.verdict > own->verdict) own = &defect;
  }
  std::vector<std::string> texts;
  std::map<std::string, std::size_t> helped_by;
  std::map<std::string, std::size_t> failed_by;
  for (const auto& [member, defect] : worst) {
    const bool damaged = defect->verdict == Verdict::error;
    // An error that all members have is the reference's, or names its file.
    if (damaged && ++failed_by[defect->reason] == members.size()) return {defect->reason};
    if (!damaged && !defect->remedy.empty()) ++helped_by[defect->remedy];
    texts.push_back(fmt::format("{} {}: {}", members[member].path,
                                damaged ? "cannot be compared" : "differs beyond any limit",
                                defect->reason));
  }
  for (const auto& [remedy, count] : helped_by) {
    if (count > members.size() / 4)
      texts.push_back(fmt::format("if good runs do differ so, leave that out with {}", remedy));
  }
  return texts;
}

bool is_equal_to_reference(const Member& member) {
  return std::ranges::all_of(member.files, [](const FileResult& file) {
    return std::ranges::all_of(file.variables, [](const VariableResult& variable) {
      return variable.judgement.statistics.differing == 0;
    });
  });
}

std::vector<std::string> drop_copies(std::vector<Member>& members) {
  std::vector<std::string> texts;
  std::vector<Member> distinct;
  for (Member& member : members) {
    const auto first = std::ranges::find_if(
        distinct, [&](const Member& other) { return has_same_numbers(other, member); });
    if (is_equal_to_reference(member)) {
      texts.push_back(member.path + " is equal to the reference, and is not counted");
    } else if (first != distinct.end()) {
      texts.push_back(
          fmt::format("{} is the same run as {}, and is not counted", member.path, first->path));
    } else {
      distinct.push_back(std::move(member));
    }
  }
  if (distinct.empty()) distinct.push_back(std::move(members.front()));
  members = std::move(distinct);
  return texts;
}

}  // namespace repdiff
