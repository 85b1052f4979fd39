#include "cli/words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <numeric>
#include <optional>
#include <set>

#include "model/error.h"
#include "model/text.h"

namespace repdiff {
namespace {

using Commands = std::span<const CLI::App>;

const CLI::Option* find_option(Commands commands, const std::string& name) {
  for (const CLI::App& command : commands) {
    if (const CLI::Option* option = command.get_option_no_throw(name)) return option;
  }
  return nullptr;
}

bool takes_value(const CLI::Option* option) {
  return option != nullptr && option->get_items_expected_max() > 0;
}

bool is_absent(const std::string& path) {
  std::error_code unknown;
  return !std::filesystem::exists(path, unknown);
}

// Letters to add, drop or change; but the right ones in the wrong order are one slip.
std::size_t edit_distance(std::string_view x, std::string_view y) {
  if (x != y && std::ranges::is_permutation(x, y)) return 1;
  std::vector<std::size_t> row(y.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : x) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == y[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string without_dashes(std::string_view name) {
  return lower_case(std::string(name.substr(std::min(name.find_first_not_of('-'), name.size()))));
}

// The long options that this one is nearest to, or the start of.
std::vector<std::string> similar_options(const CLI::App& command, std::string_view name) {
  const std::string typed = without_dashes(name);
  std::size_t nearest = std::min<std::size_t>(typed.size() / 2, 3);
  std::vector<std::string> similar;
  for (const CLI::Option* option : command.get_options()) {
    const std::string known = without_dashes(option->get_name());
    const std::size_t distance =
        known != typed && known.starts_with(typed) ? 1 : edit_distance(typed, known);
    if (distance < nearest) similar.clear();
    nearest = std::min(nearest, distance);
    if (distance == nearest) similar.push_back(option->get_name());
  }
  return similar;
}

[[noreturn]] void refuse_option(Commands commands, const CLI::App& command,
                                const std::string& name) {
  // What other tools call their options.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kCounterparts = {{
      {" tol tolerance eps epsilon delta ", "--atol X, --rtol X or --ulps N"},
      {" o out output ", "--report FILE"},
      {" json csv html markdown junit rows ", "--format F"},
      {" var vars variable variables include ", "--only GLOB"},
      {" ignore skip x ", "--exclude GLOB"},
      {" j jobs ", "--threads N"},
  }};
  const std::string usage =
      command.get_name().empty() ? "repdiff" : "repdiff " + command.get_name();
  const std::string what = fmt::format("`{}` has no option {}", usage, name);
  for (const auto& [foreign, own] : kCounterparts) {
    if (foreign.find(" " + without_dashes(name) + " ") != std::string_view::npos &&
        command.get_option_no_throw(std::string(split(own, ' ').front())) != nullptr)
      throw Error(fmt::format("{}; try {}", what, own));
  }
  const std::vector<std::string> similar = similar_options(command, name);
  if (find_option(commands, name) == nullptr && !similar.empty())
    throw Error(fmt::format("{}; did you mean {}?", what, fmt::join(similar, " or ")));
  throw Error(fmt::format("{}; `{} --help` lists those that it has", what, usage));
}

// Where a path is expected, and there is none of that name.
void refuse_if_command(Commands commands, const std::string& word) {
  if (word == "help" || word == "version")
    throw Error(fmt::format("there is no file or command {0}; did you mean --{0}?", word));
  if (word == "compare" || word == "diff" || word == "check") {
    throw Error(
        fmt::format("there is no file or command {}; to compare, leave it out: repdiff A B", word));
  }
  for (const CLI::App& command : commands.subspan(1)) {
    if (word == command.get_name())
      throw Error(fmt::format("put {} first: repdiff {} ...", word, word));
    if (edit_distance(lower_case(word), command.get_name()) <= command.get_name().size() / 3) {
      throw Error(fmt::format("there is no file or command {}; did you mean `repdiff {}`?", word,
                              command.get_name()));
    }
  }
}

// "--by=time" and "-qoFILE" come apart. Anything else stays whole, to be refused as it was typed.
std::vector<GivenOption> options_in(const std::string& word, Commands commands) {
  const std::size_t equals = word.find('=');
  GivenOption whole{word.substr(0, equals)};
  if (equals != std::string::npos) whole.value = word.substr(equals + 1);
  if (word.starts_with("--") || find_option(commands, "-" + whole.name) != nullptr) return {whole};
  std::vector<GivenOption> options;
  for (std::size_t i = 1; i < word.size(); ++i) {
    GivenOption& option = options.emplace_back(GivenOption{{'-', word[i]}});
    const CLI::Option* known = find_option(commands, option.name);
    if (known == nullptr) return {whole};
    if (!takes_value(known) || i + 1 == word.size()) continue;
    option.value = word.substr(i + 1);
    break;
  }
  return options;
}

// Takes it off the paths. After an option, a file of that name comes first.
std::size_t take_command(std::vector<std::string>& paths, bool leads_line, Commands commands) {
  if (paths.empty()) return 0;
  const auto named = std::ranges::find(commands.subspan(1), paths.front(), &CLI::App::get_name);
  if (named != commands.end() && (leads_line || is_absent(paths.front()))) {
    paths.erase(paths.begin());
    return static_cast<std::size_t>(named - commands.begin());
  }
  for (const std::string& path : paths) {
    const bool may_be_command =
        &path == paths.data() || std::ranges::count(commands, path, &CLI::App::get_name) > 0;
    if (may_be_command && is_absent(path)) refuse_if_command(commands, path);
  }
  return 0;
}

}  // namespace

SortedWords sort_words(const std::vector<std::string>& words, Commands commands) {
  SortedWords sorted;
  std::vector<GivenOption>& given = sorted.options;
  auto word = words.begin();
  for (; word != words.end() && *word != "--"; ++word) {
    if (word->size() < 2 || word->front() != '-') {
      sorted.paths.push_back(*word);
      continue;
    }
    std::ranges::move(options_in(*word, commands), std::back_inserter(given));
    if (given.back().value || !takes_value(find_option(commands, given.back().name))) continue;
    // After an unset shell variable, `--exclude $SKIP --exact` must not lose its --exact.
    const auto next = word + 1;
    if (next != words.end() && find_option(commands, next->substr(0, next->find('='))) == nullptr)
      given.back().value = *++word;
  }
  const bool leads_line = !sorted.paths.empty() && sorted.paths.front() == words.front();
  sorted.command = take_command(sorted.paths, leads_line, commands);
  if (word != words.end()) sorted.paths.insert(sorted.paths.end(), word + 1, words.end());
  return sorted;
}

std::vector<std::string> checked_options(const SortedWords& sorted, Commands commands) {
  const CLI::App& command = commands[sorted.command];
  std::vector<std::string> words;
  std::set<const CLI::Option*> seen;
  for (const auto& [name, value] : sorted.options) {
    const CLI::Option* option = command.get_option_no_throw(name);
    if (option == nullptr) refuse_option(commands, command, name);
    words.push_back(name);
    if (!takes_value(option)) {
      if (value) throw Error(name + " takes no value; give it alone or leave it out");
      continue;
    }
    if (!value)
      throw Error(fmt::format("{0} needs a value: {0} {1}", name, option->get_option_text()));
    if (!seen.insert(option).second &&
        option->get_multi_option_policy() != CLI::MultiOptionPolicy::TakeAll)
      throw Error(name + " is given twice; keep one");
    words.push_back(*value);
  }
  return words;
}

}  // namespace repdiff
