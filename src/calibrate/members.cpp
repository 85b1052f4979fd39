#include "calibrate/members.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

namespace repdiff {
namespace {

const std::string& path_of(const Member& member, std::span<const Run> runs) {
  return runs[member.front().run].path;
}

// What keeps a member from passing whatever the limits.
struct Defect {
  Verdict verdict;
  std::string reason;
  // The option that leaves it out.
  std::string remedy;
};

std::optional<Defect> defect_of(const Member& member) {
  const FileResult& file = *std::ranges::max_element(member, {}, &FileResult::verdict);
  if (file.verdict <= Verdict::close) return std::nullopt;
  Defect defect{file.verdict, file.reason, "--exclude-files " + file.name};
  if (!file.name.empty() && (file.verdict != Verdict::error || !file.variables.empty()))
    defect.reason = file.name + ": " + file.reason;
  const auto failed = std::ranges::find_if(
      file.variables, [](const VariableResult& variable) { return !variable.judgement.passed(); });
  if (failed != file.variables.end()) defect.remedy = "--exclude " + failed->name;
  return defect;
}

bool is_laid_out_alike(const Member& x, const Member& y) {
  const auto alike = [](const VariableResult& v, const VariableResult& w) {
    const auto slices = [](const VariableResult& of) {
      return of.slices ? std::optional(of.slices->all.size()) : std::nullopt;
    };
    return v.name == w.name && slices(v) == slices(w);
  };
  return std::ranges::equal(x, y, [&](const FileResult& f, const FileResult& g) {
    return f.name == g.name && std::ranges::equal(f.variables, g.variables, alike);
  });
}

bool is_equal_to_reference(const Member& member) {
  return std::ranges::all_of(member, [](const FileResult& file) {
    return std::ranges::all_of(file.variables, [](const VariableResult& variable) {
      return variable.judgement.statistics.differing == 0;
    });
  });
}

std::vector<std::string> defective(std::span<const Member> members, std::span<const Run> runs) {
  std::vector<std::string> errors;
  std::map<std::string, std::size_t> helped_by;
  std::map<std::string, std::size_t> failed_by;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const std::optional<Defect> defect = defect_of(members[i]);
    if (!defect) continue;
    const bool damaged = defect->verdict == Verdict::error;
    // An error that all members have is the reference's.
    if (damaged && ++failed_by[defect->reason] == members.size()) return {defect->reason};
    if (!damaged) ++helped_by[defect->remedy];
    errors.push_back(fmt::format("{} {}: {}", path_of(members[i], runs),
                                 damaged ? "cannot be compared" : "differs beyond any limit",
                                 defect->reason));
  }
  for (const auto& [remedy, count] : helped_by) {
    if (count <= members.size() / 4) continue;
    errors.push_back(fmt::format("if good runs do differ so, leave that out with {}", remedy));
  }
  return errors;
}

}  // namespace

std::vector<std::string> unfit_members(std::span<const Member> members, std::span<const Run> runs) {
  std::vector<std::string> errors = defective(members, runs);
  const Member* first = nullptr;
  for (const Member& member : members) {
    if (defect_of(member)) continue;
    if (first == nullptr) first = &member;
    const std::string& path = path_of(member, runs);
    if (!is_laid_out_alike(*first, member)) {
      errors.push_back(path + " names or slices its variables unlike " + path_of(*first, runs));
    } else if (is_equal_to_reference(member)) {
      errors.push_back(path +
                       " is equal to the reference, so it shows no spread; leave it out, or "
                       "perturb its input more strongly");
    }
  }
  return errors;
}

std::vector<std::string> drop_copies(std::vector<Member>& members, std::span<const Run> runs) {
  std::vector<std::string> warnings;
  std::erase_if(members, [&](const Member& member) {
    const std::size_t run = member.front().run;
    const std::size_t first = runs[run].same_as - 1;
    if (first == run) return false;
    warnings.push_back(fmt::format("{} is the same run as {}, and is not counted", runs[run].path,
                                   runs[first].path));
    return true;
  });
  return warnings;
}

}  // namespace repdiff
