#include "cli/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "calibrate/calibration.h"
#include "cli/values.h"
#include "formats/text/line_filter.h"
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

void add_repeatable(CLI::App& app, const std::string& name, const std::string& value,
                    std::vector<std::string>& all, const std::string& help) {
  app.add_option(name, all, help + "; repeatable")->allow_extra_args(false)->option_text(value);
}

// An unset shell variable must not switch an option off.
std::string parse_name(std::string_view option, std::string_view text) {
  if (text.empty()) throw Error(fmt::format("{} needs a value", option));
  return std::string(text);
}

void add_tolerance_options(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Tolerance (with no limit, rounding noise passes)");
  Terms& terms = arguments.settings.terms;
  Tolerance& tolerance = terms.tolerance;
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
  app.add_flag("--allow-missing", terms.allow_missing, "Tolerate variables and files that B lacks");
  app.add_flag("--allow-extra", terms.allow_extra, "Tolerate variables and files that B adds");
  add_parsed(app, "--policy", "FILE", arguments.policy, parse_name,
             "Settings, and limits for each variable, in TOML");
  add_parsed(app, "--write-policy", "FILE", arguments.policy_to_write, parse_name,
             "Draft a policy from the differences seen");
}

void add_input_options(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Input");
  Settings& settings = arguments.settings;
  add_repeatable(app, "--only", "GLOB", settings.selection.only, "Take only these variables");
  add_repeatable(app, "--exclude", "GLOB", settings.selection.exclude, "Leave out these variables");
  if (arguments.command != Command::stats) {
    add_repeatable(app, "--only-files", "GLOB", settings.file_selection.only,
                   "In directories, take only these paths");
    add_repeatable(app, "--exclude-files", "GLOB", settings.file_selection.exclude,
                   "In directories, leave out these paths");
    const auto add_renamings = [&](const std::vector<std::string>& texts) {
      for (const std::string& text : texts) settings.renamings.push_back(parse_renaming(text));
    };
    app.add_option_function<std::vector<std::string>>(
           "--rename", add_renamings, "Pair other names, as with 'module.*=*'; repeatable")
        ->allow_extra_args(false)
        ->option_text("FROM=TO");
  }
  if (arguments.command == Command::compare) {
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
  add_repeatable(app, "--ignore-lines", "REGEX", settings.reading.ignore_lines,
                 "In text, leave out the lines that match");
}

void add_output_options(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Output");
  const bool comparing = arguments.command == Command::compare;
  std::vector<std::string> formats;
  for (const ReportFormat& format : report_formats()) {
    if (comparing || format.name == "table" || format.name == "json")
      formats.emplace_back(format.name);
  }
  app.add_option("--format", arguments.format, fmt::format("{}", fmt::join(formats, ", ")))
      ->check(CLI::IsMember(formats))
      ->option_text("F");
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
             "Learn limits for each step along a dimension");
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
  if (text != "cpu" && text != "cuda")
    throw Error(fmt::format("{} needs cpu or cuda, not \"{}\"", option, text));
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

void check_files(const Arguments& arguments) {
  const std::vector<std::string>& files = arguments.files;
  if (arguments.command == Command::stats) {
    if (files.size() != 1) throw Error("`repdiff stats` takes one file");
  } else if (arguments.command == Command::calibrate) {
    check_ensemble_size(std::max<std::size_t>(files.size(), 1) - 1);
    if (arguments.policy_to_write.empty()) throw Error("`repdiff calibrate` needs -o POLICY.toml");
    if (std::ranges::count(files, "-") > 1) throw Error("only one run can be standard input");
  } else if (files.size() < 2) {
    throw Error(fmt::format(
        "two files or directories are needed, not {}: repdiff [options] A B; see --help",
        files.size()));
  } else if (std::ranges::count(files, "-") + (arguments.settings.truth == "-" ? 1 : 0) > 1) {
    throw Error("only one of the files can be standard input");
  }
}

class HelpLayout : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return "\nUsage: repdiff [options] A B [C...]  compare files or directories with the reference "
           "A\n"
           "       repdiff stats [options] FILE  list a file's variables, with min, max and norm\n"
           "       repdiff calibrate [options] REF MEMBER... -o POLICY.toml\n"
           "                                     learn from good runs how fast noise grows\n";
  }
};

}  // namespace

Arguments parse_arguments(std::vector<std::string> words) {
  Arguments arguments;
  if (!words.empty() && (words.front() == "stats" || words.front() == "calibrate")) {
    arguments.command = words.front() == "stats" ? Command::stats : Command::calibrate;
    words.erase(words.begin());
  }
  CLI::App app(
      "Compares the values in result files: GRIB, NetCDF, HDF5, NumPy, safetensors, "
      "Fortran\nrecords, text and raw arrays.",
      "repdiff");
  app.formatter(std::make_shared<HelpLayout>())->get_formatter()->column_width(24);
  app.footer("Exit status: 0 within tolerance, 1 different, 2 could not be compared.");
  app.set_version_flag("--version", "repdiff " REPDIFF_VERSION, "Print the version and exit");
  app.add_option("files", arguments.files)->group("");
  if (arguments.command == Command::compare) add_tolerance_options(app, arguments);
  add_input_options(app, arguments);
  (arguments.command == Command::calibrate ? add_calibration_options : add_output_options)(
      app, arguments);
  add_resource_options(app, arguments);

  try {
    std::ranges::reverse(words);
    app.parse(words);
    if (arguments.simd == "list")
      arguments.message = fmt::format("{}\n", fmt::join(simd::targets(), "\n"));
  } catch (const CLI::CallForHelp&) {
    arguments.message = app.help();
  } catch (const CLI::CallForVersion& version) {
    arguments.message = std::string(version.what()) + "\n";
  } catch (const CLI::ParseError& error) {
    throw Error(std::string(error.what()) + "; see --help");
  }
  if (arguments.message.empty()) {
    check_files(arguments);
    text::LineFilter::check(arguments.settings.reading.ignore_lines);
  } else {
    arguments.command = Command::print;
  }
  return arguments;
}

}  // namespace repdiff
