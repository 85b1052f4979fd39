#include "cli/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <map>

#include "calibrate/band.h"
#include "calibrate/calibration.h"
#include "cli/output_files.h"
#include "cli/paths.h"
#include "cli/values.h"
#include "cli/words.h"
#include "driver/paths.h"
#include "formats/input.h"
#include "kernel/simd/simd.h"
#include "report/report.h"

namespace repdiff {
namespace {

// An option whose text goes through `parse` into `target`.
template <class Target, class Parse>
CLI::Option* add_parsed(CLI::App& app, const std::string& name, const std::string& value,
                        Target& target, Parse parse, const std::string& help) {
  const auto store = [&target, name, parse](const std::string& text) {
    target = parse(name, text);
  };
  return app.add_option_function<std::string>(name, store, help)->option_text(value);
}

// One value at a time, since CLI11 may take the pattern "[uv]" for a list of them.
template <class Item, class Parse = std::identity>
void add_repeatable(CLI::App& app, const std::string& name, const std::string& value,
                    std::vector<Item>& all, const std::string& help, Parse parse = {}) {
  app.add_option(name)
      ->description(help + "; repeatable")
      ->take_all()
      ->each([&all, parse](const std::string& text) { all.push_back(parse(text)); })
      ->option_text(value);
}

// An unset shell variable must not switch an option off.
std::string parse_name(std::string_view option, std::string_view text) {
  if (text.empty()) throw Error(fmt::format("{} needs a value", option));
  return std::string(text);
}

void add_tolerance_options(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Tolerance (with no limit, rounding noise passes)");
  Criteria& criteria = arguments.settings.criteria;
  Tolerance& tolerance = criteria.tolerance;
  const std::initializer_list<CLI::Option*> limits = {
      add_parsed(app, "--atol", "X", tolerance.atol, parse_limit, "A value passes if |a-b| <= X,"),
      add_parsed(app, "--rtol", "X", tolerance.rtol, parse_limit,
                 "or if |a-b| <= X * max(|a|,|b|),"),
      add_parsed(app, "--ulps", "N", tolerance.ulps, parse_count,
                 "or if a and b are at most N ULPs apart"),
      add_parsed(app, "--norm-tol", "X", tolerance.norm_tol, parse_limit,
                 "Each variable's rel-diff must be at most X")};
  CLI::Option* exact =
      app.add_flag("--exact", tolerance.exact, "Only the same type, bits and mask pass");
  for (CLI::Option* limit : limits) exact->excludes(limit);
  exact->option_text(" ");
  app.add_flag("--fail-on-nan", tolerance.fail_on_nan,
               "NaN or infinity fails even where both sides hold it");
  app.add_flag("--allow-missing", criteria.allow_missing,
               "Tolerate variables and files that B lacks");
  app.add_flag("--allow-extra", criteria.allow_extra, "Tolerate variables and files that B adds");
  add_parsed(app, "--policy", "FILE", arguments.policy, parse_name,
             "Settings, and limits for each variable, in TOML");
  add_parsed(app, "--write-policy", "FILE", arguments.policy_to_write, parse_name,
             "Draft a policy from the differences seen");
}

void add_input_options(CLI::App& app, Command command, Arguments& arguments) {
  app.option_defaults()->group("Input");
  Settings& settings = arguments.settings;
  add_repeatable(app, "--only", "GLOB", settings.selection.only, "Take only these variables");
  add_repeatable(app, "--exclude", "GLOB", settings.selection.exclude, "Leave out these variables");
  add_repeatable(app, "--only-files", "GLOB", settings.file_selection.only,
                 "In directories, take only these paths");
  add_repeatable(app, "--exclude-files", "GLOB", settings.file_selection.exclude,
                 "In directories, leave out these paths");
  if (command != Command::stats) {
    add_repeatable(app, "--rename", "FROM=TO", settings.renamings,
                   "Pair other names, as with 'module.*=*'", parse_renaming);
  }
  if (command == Command::compare) {
    app.add_flag("--broadcast", settings.broadcast,
                 "Compare A with each slice along B's first axis");
    add_parsed(app, "--truth", "FILE", settings.truth, parse_name,
               "Also measure both sides against a more precise result");
    add_parsed(app, "--truth-dtype", "T", settings.truth_type, parse_dtype,
               "Its type, if it is raw")
        ->needs("--truth")
        ->option_text("T");
  }
  add_parsed(app, "--dtype", "T", settings.reading.raw.type, parse_dtype,
             "Type of raw input: f32, f64be, bf16, i16, u8, ...");
  add_parsed(app, "--shape", "N,M", settings.reading.raw.shape, parse_shape,
             "Shape of raw input, slowest axis first");
  add_parsed(app, "--offset", "BYTES", settings.reading.raw.offset, parse_bytes,
             "Header to skip in raw input");
  add_repeatable(app, "--layout", "PARTS", settings.reading.raw.records,
                 "A record's types, as 'record1=i32[3],f64'", parse_layout);
  add_repeatable(app, "--ignore-lines", "REGEX", settings.reading.ignore_lines,
                 "In text, leave out the lines that match");
}

void add_output_options(CLI::App& app, bool comparing, Arguments& arguments) {
  app.option_defaults()->group("Output");
  std::vector<std::string> formats;
  for (const ReportFormat& format : report_formats()) {
    if (comparing || format.name == "table" || format.name == "json")
      formats.emplace_back(format.name);
  }
  const std::string listed = fmt::format("{}", fmt::join(formats, ", "));
  const auto parse_format = [=](std::string_view option, const std::string& text) {
    if (std::ranges::count(formats, text) == 0) refuse_value(option, text, "one of " + listed);
    return text;
  };
  add_parsed(app, "--format", "F", arguments.format, parse_format, listed);
  app.add_flag("-v,--verbose", arguments.verbose,
               comparing ? "List every variable, and values in hexadecimal" : "Print every digit");
  if (!comparing) return;
  add_repeatable(app, "--report", "FILE", arguments.reports, "Also write a report, by extension");
  add_parsed(app, "--by", "DIM", arguments.settings.by, parse_name,
             "Also break the numbers down along a dimension");
  app.add_flag("--histogram", arguments.histogram,
               "Print each differing variable's ULP histogram in full");
  app.add_flag("-q,--quiet", arguments.quiet, "Print only the reason for a failure");
}

void add_calibration_options(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Output");
  add_parsed(app, "-o,--output", "FILE", arguments.policy_to_write, parse_name,
             "The policy to write, which must not exist yet");
  add_parsed(app, "--by", "DIM", arguments.settings.by, parse_name,
             "Learn limits for each step along it; default: time");
  app.add_flag("-v,--verbose", arguments.verbose, "List every variable");
  app.add_flag("-q,--quiet", arguments.quiet, "Print only warnings and errors");
}

int parse_threads(std::string_view option, std::string_view text) {
  const std::uint64_t count = parse_count(option, text);
  if (count < 1 || count > 1024)
    throw Error(fmt::format("{} needs a number from 1 to 1024", option));
  return static_cast<int>(count);
}

Device parse_device(std::string_view option, std::string_view text) {
  if (text != "cpu" && text != "cuda") refuse_value(option, text, "cpu or cuda");
  return text == "cpu" ? Device::cpu : Device::cuda;
}

void add_resource_options(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Where it runs (never changes a result)");
  Resources& resources = arguments.settings.resources;
  add_parsed(app, "--threads", "N", arguments.threads, parse_threads,
             "Default: every core that it may use");
  app.add_option("--simd", arguments.simd, "Instruction set; `--simd list` names the usable ones")
      ->option_text("TARGET");
  add_parsed(app, "--device", "cpu|cuda", resources.device, parse_device, "Default: cpu");
  add_parsed(app, "--memory", "BYTES", resources.memory, parse_bytes,
             "For decoded chunks, such as 2G; default: 48M a thread");
  app.add_flag("--profile", arguments.profile, "Print the time spent, and the share under a lock");
}

// A type that no file needs can only be meant to overrule their extensions.
bool is_meant_to_overrule(const std::optional<Element>& given,
                          const std::vector<std::string>& files) {
  return given && std::ranges::all_of(files, [&](const std::string& file) {
           const std::optional<Element> named = type_by_name(file, given);
           return named && named->dtype != given->dtype && !is_directory(file);
         });
}

void check_files(const Arguments& arguments) {
  const std::vector<std::string>& files = arguments.files;
  if (std::ranges::count(files, "") > 0) throw Error("a path is empty; is a shell variable unset?");
  // Among enough paths, it is one more that cannot be opened, and the rest are still compared.
  if (const std::string pattern = unmatched_pattern(files);
      !pattern.empty() &&
      files.size() < (arguments.command == Command::calibrate ? 1 + kFewestMembers : 2))
    throw Error(pattern);
  if (arguments.command == Command::stats) {
    if (files.empty()) throw Error("`repdiff stats` needs a file or a directory");
  } else if (arguments.command == Command::calibrate) {
    if (files.size() <= kFewestMembers)
      throw Error(too_few_text(files.empty() ? 0 : files.size() - 1));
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

class HelpLayout : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return "\nUsage: repdiff [options] A B [C...]  compare files or directories with the reference "
           "A\n"
           "       repdiff stats [options] PATH  list the variables, with min, max and norm\n"
           "       repdiff calibrate [options] REF MEMBER... -o POLICY.toml\n"
           "                                     learn from good runs how fast noise grows\n";
  }
};

// Those of `command`, which store their values in `arguments`.
void add_options(CLI::App& app, Command command, Arguments& arguments) {
  app.description(
      "Compares the values in result files: GRIB, NetCDF, HDF5, NumPy, safetensors, "
      "Fortran\nrecords, text and raw arrays.");
  app.formatter(std::make_shared<HelpLayout>())->get_formatter()->column_width(24);
  app.footer("Exit status: 0 within tolerance, 1 different, 2 could not be compared.");
  app.set_version_flag("--version", "repdiff " REPDIFF_VERSION, "Print the version and exit");
  if (command == Command::compare) add_tolerance_options(app, arguments);
  add_input_options(app, command, arguments);
  if (command == Command::calibrate) {
    add_calibration_options(app, arguments);
  } else {
    add_output_options(app, command == Command::compare, arguments);
  }
  add_resource_options(app, arguments);
}

// Before the options are checked, since a mistake in them ends the run too. But a line with too few
// paths may have given one to --report.
void clear_reports(const SortedWords& sorted) {
  std::map<std::string, std::vector<std::string>> values;
  for (const auto& [name, value] : sorted.options) values[name].push_back(value.value_or(""));
  if (sorted.command != 0 || sorted.paths.size() < 2 || values.contains("--help") ||
      values.contains("-h") || values.contains("--version"))
    return;
  std::vector<std::string> inputs = sorted.paths;
  for (const char* name : {"--truth", "--policy"})
    std::ranges::copy(values[name], std::back_inserter(inputs));
  for (const std::string& path : values["--report"])
    remove_older_report(path, inputs, values["--exclude-files"]);
}

}  // namespace

Arguments parse_arguments(const std::vector<std::string>& words, bool writes_reports) {
  Arguments arguments;
  // In the order of Command.
  std::array apps = {CLI::App(), CLI::App("", "stats"), CLI::App("", "calibrate")};
  for (std::size_t i = 0; i < apps.size(); ++i)
    add_options(apps[i], static_cast<Command>(i), arguments);
  SortedWords sorted = sort_words(words, apps);
  if (writes_reports) clear_reports(sorted);
  std::vector<std::string> options = checked_options(sorted, apps);
  arguments.command = static_cast<Command>(sorted.command);
  arguments.files = std::move(sorted.paths);
  CLI::App& app = apps[sorted.command];

  try {
    std::ranges::reverse(options);
    app.parse(options);
    if (arguments.simd == "list")
      arguments.message = fmt::format("{}\n", fmt::join(simd::targets(), "\n"));
  } catch (const CLI::CallForHelp&) {
    arguments.message = app.help();
  } catch (const CLI::CallForVersion& version) {
    arguments.message = std::string(version.what()) + "\n";
  } catch (const CLI::ParseError& error) {
    throw Error(std::string(error.what()) + "; see --help");
  }
  if (!arguments.message.empty()) return arguments;
  check_files(arguments);
  RawLayout& raw = arguments.settings.reading.raw;
  raw.overrules_extensions = is_meant_to_overrule(raw.type, arguments.files);
  check_line_patterns(arguments.settings.reading.ignore_lines);
  return arguments;
}

}  // namespace repdiff
