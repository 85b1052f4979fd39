#include "cli/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "cli/output_files.h"
#include "cli/paths.h"
#include "driver/difference.h"
#include "driver/paths.h"
#include "formats/input.h"
#include "kernel/simd/simd.h"
#include "model/error.h"
#include "model/inner_name.h"
#include "model/text.h"

namespace repdiff {
namespace {

using OptionTable = std::vector<Option>;

constexpr std::array<std::pair<std::string_view, Use>, 3> kSubcommands = {
    {{"stats", kStats}, {"calibrate", kCalibrate}, {"fingerprint", kFingerprint}}};

// As it was typed, with its dashes.
struct GivenOption {
  std::string name;
  std::optional<std::string> value{};
};

bool is_spelt(const Option& option, std::string_view word) {
  return word.starts_with("--") ? word.substr(2) == option.name
                                : word == std::string{'-', option.letter};
}

// Among the options of any of these commands; null if there is none.
const Option* find_option(const OptionTable& table, std::string_view word,
                          unsigned commands = kCompare | kStats | kCalibrate | kFingerprint) {
  const auto found = std::ranges::find_if(table, [&](const Option& option) {
    return (option.uses & commands) != 0 && is_spelt(option, word);
  });
  return found == table.end() ? nullptr : &*found;
}

bool takes_value(const Option* option) { return option != nullptr && !option->placeholder.empty(); }

bool is_absent(const std::string& path) {
  std::error_code unknown;
  return !std::filesystem::exists(path, unknown);
}

// The Levenshtein distance, except that any permutation counts as one edit.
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

// The command's options that are nearest to `name`, or that start with it.
std::vector<std::string_view> similar_options(const OptionTable& table, Use command,
                                              std::string_view name) {
  const std::string typed = without_dashes(name);
  std::size_t nearest = std::min<std::size_t>(typed.size() / 2, 3);
  std::vector<std::string_view> similar;
  for (const Option& option : table) {
    if (!option.has(command)) continue;
    const std::size_t distance = option.name != typed && option.name.starts_with(typed)
                                     ? 1
                                     : edit_distance(typed, option.name);
    if (distance < nearest) similar.clear();
    nearest = std::min(nearest, distance);
    if (distance == nearest) similar.push_back(option.name);
  }
  return similar;
}

[[noreturn]] void refuse_option(const OptionTable& table, Use command, const std::string& name) {
  // What other tools call their options.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kCounterparts = {{
      {" tol tolerance eps epsilon delta ", "--atol X, --rtol X or --ulps N"},
      {" o out output ", "--report FILE"},
      {" json csv html markdown junit rows ", "--format F"},
      {" var vars variable variables include ", "--only GLOB"},
      {" ignore skip x ", "--exclude GLOB"},
      {" j jobs ", "--threads N"},
  }};
  std::string usage = "repdiff";
  for (const auto& [word, subcommand] : kSubcommands) {
    if (subcommand == command) usage += fmt::format(" {}", word);
  }
  const std::string what = fmt::format("`{}` has no option {}", usage, name);
  for (const auto& [foreign, own] : kCounterparts) {
    if (foreign.find(" " + without_dashes(name) + " ") != std::string_view::npos &&
        find_option(table, split(own, ' ').front(), command) != nullptr)
      throw Error(fmt::format("{}; try {}", what, own));
  }
  const std::vector<std::string_view> similar = similar_options(table, command, name);
  if (find_option(table, name) == nullptr && !similar.empty())
    throw Error(fmt::format("{}; did you mean --{}?", what, fmt::join(similar, " or --")));
  throw Error(fmt::format("{}; `{} --help` lists those that it has", what, usage));
}

// For a first path that does not exist, and may be a mistyped command.
void refuse_if_command(const std::string& word) {
  if (word == "help" || word == "version")
    throw Error(fmt::format("there is no file or command {0}; did you mean --{0}?", word));
  if (word == "compare" || word == "diff" || word == "check") {
    throw Error(
        fmt::format("there is no file or command {}; to compare, leave it out: repdiff A B", word));
  }
  for (const auto& [name, command] : kSubcommands) {
    if (edit_distance(lower_case(word), name) <= name.size() / 3)
      throw Error(
          fmt::format("there is no file or command {}; did you mean `repdiff {}`?", word, name));
  }
}

// Takes a subcommand off the paths. Unless it is the very first word, a file of its name wins.
Use take_command(std::vector<std::string>& paths, const std::string& first_word) {
  for (const auto& [name, command] : kSubcommands) {
    if (paths.front() != name || (first_word != name && !is_absent(paths.front()))) continue;
    paths.erase(paths.begin());
    return command;
  }
  if (is_absent(paths.front())) refuse_if_command(paths.front());
  for (const auto& [name, command] : kSubcommands) {
    if (std::ranges::count(paths, name) > 0 && is_absent(std::string(name)))
      throw Error(fmt::format("put {0} first: repdiff {0} ...", name));
  }
  return kCompare;
}

// Splits "--by=time" and "-qoFILE". Anything else stays whole, to be refused as it was typed.
std::vector<GivenOption> options_in(const std::string& word, const OptionTable& table) {
  const std::size_t equals = word.find('=');
  GivenOption whole{word.substr(0, equals)};
  if (equals != std::string::npos) whole.value = word.substr(equals + 1);
  if (word.starts_with("--") || find_option(table, "-" + whole.name) != nullptr) return {whole};
  std::vector<GivenOption> options;
  for (std::size_t i = 1; i < word.size(); ++i) {
    GivenOption& option = options.emplace_back(GivenOption{{'-', word[i]}});
    const Option* known = find_option(table, option.name);
    if (known == nullptr) return {whole};
    if (!takes_value(known) || i + 1 == word.size()) continue;
    option.value = word.substr(i + 1);
    break;
  }
  return options;
}

// Returns the options, unchecked, and stores the command and the paths.
std::vector<GivenOption> split_words(const std::vector<std::string>& words,
                                     const OptionTable& table, Arguments& arguments) {
  std::vector<std::string>& paths = arguments.files;
  std::vector<GivenOption> given;
  auto word = words.begin();
  for (; word != words.end() && *word != "--"; ++word) {
    if (word->size() < 2 || word->front() != '-') {
      paths.push_back(*word);
      continue;
    }
    std::ranges::move(options_in(*word, table), std::back_inserter(given));
    if (given.back().value || !takes_value(find_option(table, given.back().name))) continue;
    // After an unset shell variable, `--exclude $SKIP --exact` must not lose its --exact.
    const auto next = word + 1;
    if (next != words.end() && find_option(table, next->substr(0, next->find('='))) == nullptr)
      given.back().value = *++word;
  }
  if (!paths.empty()) arguments.command = take_command(paths, words.front());
  if (word != words.end()) paths.insert(paths.end(), word + 1, words.end());
  return given;
}

void store_options(const std::vector<GivenOption>& given, const OptionTable& table, Use command) {
  std::set<const Option*> seen;
  for (const auto& [name, value] : given) {
    const Option* option = find_option(table, name, command);
    if (option == nullptr) refuse_option(table, command, name);
    if (value && !takes_value(option))
      throw Error(name + " takes no value; give it alone or leave it out");
    if (!value && takes_value(option))
      throw Error(fmt::format("{0} needs a value: {0} {1}", name, option->placeholder));
    if (value && !seen.insert(option).second && !option->field.repeatable)
      throw Error(name + " is given twice; keep one");
    const std::string text = value.value_or("true");
    if (!option->field.store(text))
      throw Error(fmt::format("{} needs {}, not \"{}\"", name, option->field.wanted, text));
  }
}

// Runs before the options are checked, since a mistake in them must leave no stale report either.
// With fewer than two paths, --report may have swallowed an input.
void clear_reports(const std::vector<GivenOption>& given, const Arguments& arguments) {
  std::map<std::string, std::vector<std::string>> values;
  for (const auto& [name, value] : given) values[name].push_back(value.value_or(""));
  if (arguments.command != kCompare || arguments.files.size() < 2 || values.contains("--help") ||
      values.contains("-h") || values.contains("--version"))
    return;
  std::vector<std::string> inputs = arguments.files;
  for (const char* name : {"--truth", "--policy", "--noise"})
    std::ranges::copy(values[name], std::back_inserter(inputs));
  for (const std::string& path : values["--report"])
    remove_older(path, holds_report, inputs, values["--exclude-files"]);
  for (const std::string& path : values["--diff"])
    remove_older(path, holds_difference, inputs, values["--exclude-files"]);
}

std::string help_text(const OptionTable& table, Use command) {
  std::string text =
      R"(Compares the values in result files: GRIB, NetCDF, HDF5, Exodus II, VTK, NumPy, PyTorch,
safetensors, Fortran records, text and raw arrays, also compressed or in archives.

Usage: repdiff [options] A B [C...]  compare files or directories with the reference A
       repdiff stats [options] PATH  list the variables, with min, max and norm
       repdiff calibrate [options] REF RUN... -o POLICY.toml
                                     learn limits from runs that are trusted to be good
       repdiff fingerprint [options] A -o FILE
                                     write a small file that stands in for A
)";
  std::string_view group;
  for (const Option& option : table) {
    if (!option.has(command)) continue;
    if (option.group != group) text += fmt::format("\n{}:\n", option.group);
    group = option.group;
    const std::string letter = option.letter != '\0' ? fmt::format("-{},", option.letter) : "";
    text += fmt::format("  {:21} {}{}\n",
                        fmt::format("{}--{} {}", letter, option.name, option.placeholder),
                        option.help, option.field.repeatable ? "; repeatable" : "");
  }
  return text + "\nExit status: 0 within tolerance, 1 different, 2 could not be compared.\n";
}

// What no single option can check.
void check_combinations(const Arguments& arguments) {
  const std::vector<std::string_view> formats = format_names(arguments.command);
  if (std::ranges::count(formats, arguments.format) == 0)
    throw Error(fmt::format("--format needs one of {}, not \"{}\"", fmt::join(formats, ", "),
                            arguments.format));
  if (arguments.settings.criteria.contradicts_itself())
    throw Error("--exact cannot stand beside a limit; keep one");
  if (!arguments.settings.noise.empty() && !arguments.settings.criteria.tolerance.is_auto())
    throw Error("--noise sets the limits, and cannot stand beside another; keep one");
  if (arguments.settings.truth_type && arguments.settings.truth.empty())
    throw Error("--truth-dtype needs --truth FILE");
  if ((arguments.runs > 0 || arguments.jobs > 0) && arguments.run_command.empty())
    throw Error("--runs and --jobs need --run COMMAND");
}

// Whether every file's extension names another type, so that --dtype can only be meant to overrule
// them.
bool is_meant_to_overrule(const std::optional<Element>& given,
                          const std::vector<std::string>& files) {
  return given && std::ranges::all_of(files, [&](const std::string& file) {
           const std::optional<Element> named = type_by_name(inner_name(file), given);
           return named && named->dtype != given->dtype && !is_directory(file);
         });
}

void check_files(const Arguments& arguments) {
  const std::vector<std::string>& files = arguments.files;
  if (std::ranges::count(files, "") > 0) throw Error("a path is empty; is a shell variable unset?");
  // With enough other paths, an unmatched pattern is just a file that cannot be opened.
  if (const std::string pattern = unmatched_pattern(files); !pattern.empty() && files.size() < 2)
    throw Error(pattern);
  if (arguments.command == kStats) {
    if (files.empty()) throw Error("`repdiff stats` needs a file or a directory");
  } else if (arguments.command == kFingerprint) {
    if (files.size() != 1 || arguments.fingerprint_to_write.empty())
      throw Error("`repdiff fingerprint` needs one file or directory, and -o FILE");
  } else if (arguments.command == kCalibrate) {
    if (files.size() < (arguments.run_command.empty() ? 2 : 1))
      throw Error(
          "`repdiff calibrate` needs a reference and a trusted run: REF RUN... -o POLICY.toml");
    if (arguments.policy_to_write.empty()) throw Error("`repdiff calibrate` needs -o POLICY.toml");
  } else if (files.empty()) {
    throw Error("two files or directories are needed: repdiff [options] A B; see --help");
  } else if (files.size() == 1) {
    throw Error(fmt::format(
        "{} is the only path; give two, as in `repdiff A B`, or describe one with `repdiff stats`",
        files.front()));
  }
  if (std::ranges::count(files, "-") + (arguments.settings.truth == "-" ? 1 : 0) > 1)
    throw Error("only one of the files can be standard input");
}

}  // namespace

Arguments parse_arguments(const std::vector<std::string>& words, bool writes_reports) {
  Arguments arguments;
  const OptionTable table = option_table(arguments);
  const std::vector<GivenOption> given = split_words(words, table, arguments);
  if (writes_reports) clear_reports(given, arguments);
  store_options(given, table, arguments.command);
  if (arguments.version) {
    arguments.message = "repdiff " REPDIFF_VERSION "\n";
  } else if (arguments.help) {
    arguments.message = help_text(table, arguments.command);
  } else if (arguments.simd == "list") {
    arguments.message = fmt::format("{}\n", fmt::join(simd::targets(), "\n"));
  } else {
    check_combinations(arguments);
    check_files(arguments);
    RawLayout& raw = arguments.settings.reading.raw;
    raw.overrules_extensions = is_meant_to_overrule(raw.type, arguments.files);
  }
  return arguments;
}

}  // namespace repdiff
