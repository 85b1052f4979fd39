#include "cli/commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <filesystem>
#include <set>
#include <thread>

#include "calibrate/calibration.h"
#include "cli/arguments.h"
#include "cli/calibrate.h"
#include "cli/difference_file.h"
#include "cli/fingerprint.h"
#include "cli/output_files.h"
#include "cli/paths.h"
#include "cli/process.h"
#include "cli/terminal.h"
#include "cli/trusted_runs.h"
#include "dataset/reader.h"
#include "driver/archives.h"
#include "driver/fingerprint.h"
#include "driver/paths.h"
#include "driver/stats.h"
#include "driver/time_dimension.h"
#include "execute/communicator.h"
#include "formats/io/mapping.h"
#include "formats/io/serial_section.h"
#include "kernel/kernel.h"
#include "kernel/simd/simd.h"
#include "model/text.h"
#include "policy/policy_file.h"
#include "report/phrases.h"
#include "report/printable.h"

namespace repdiff {
namespace {

enum ExitStatus : int { kWithinTolerance = 0, kDifferent = 1, kNotCompared = 2 };

// Calls work(settings) on the threads that were asked for, under a progress bar.
template <class Work>
auto run_work(const Arguments& arguments, Communicator* communicator, Work work) {
  if (!arguments.simd.empty() && !simd::use_target(arguments.simd)) {
    throw Error(fmt::format("--simd {} is not usable here; these are: {}", arguments.simd,
                            fmt::join(simd::targets(), ", ")));
  }
  Settings settings = arguments.settings;
  check_device(Device::cpu);
  if (settings.resources.device != Device::cpu) check_device(settings.resources.device);

  const int threads =
      arguments.threads > 0 ? arguments.threads : tbb::this_task_arena::max_concurrency();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  // Each unmapping interrupts all other threads, and many are bound by memory anyway.
  if (threads <= 8) allow_mapping();
  if (settings.resources.memory > 0) release_freed_buffers();
  ProgressBar bar(!arguments.quiet && communicator == nullptr);
  settings.resources.progress = bar.progress();
  return tbb::task_arena(threads).execute([&] { return work(settings); });
}

Style style_of(const Arguments& arguments, const Communicator* communicator) {
  Style style = output_style();
  // A launcher passes output through a terminal of its own, wherever that goes in the end.
  if (communicator != nullptr) style.colour = false;
  style.verbose = arguments.verbose;
  style.full_histograms = arguments.histogram;
  return style;
}

// Called before the run, so that a mistake costs no time, and again when all its inputs are known.
void check_outputs(const Arguments& arguments, const std::vector<FileResult>& files) {
  std::vector<std::string> inputs = arguments.files;
  inputs.insert(inputs.end(), {arguments.settings.policy_path, arguments.settings.truth,
                               arguments.settings.order_path});
  std::ranges::copy(arguments.settings.noise, std::back_inserter(inputs));
  for (const FileResult& file : files) inputs.insert(inputs.end(), {file.a, file.b});
  for (const std::string& path : arguments.reports) check_output_path(path, inputs);
  const std::string& draft = arguments.policy_to_write;
  if (draft.empty()) return;
  check_output_path(draft, inputs);
  if (std::ranges::count(arguments.reports, draft) > 0)
    throw Error(draft + " cannot be both a report and a policy");
  if (std::filesystem::exists(draft))
    throw Error(fmt::format("will not write over {}, which may have been reviewed; remove it first",
                            draft));
}

void write_files(const Arguments& arguments, const RunResult& run) {
  check_outputs(arguments, run.files);
  const Style style{.verbose = arguments.verbose, .full_histograms = arguments.histogram};
  for (const std::string& path : arguments.reports)
    write_atomically(path,
                     [&](const TextSink& out) { format_for_file(path).write(run, style, out); });
  if (!arguments.policy_to_write.empty()) write_draft(arguments, run);
}

void apply_policy(Arguments& arguments, const Communicator* communicator) {
  const std::string& path = arguments.settings.policy_path;
  if (communicator != nullptr && is_stream(path))
    throw Error(path + " is a pipe, but each rank must read the policy; give it as a file");
  read_policy(arguments);
  if (communicator == nullptr) return;
  const InputFile file(path);
  arguments.settings.policy_checksum = std::hash<std::string>()(file.read_some(0, file.size()));
}

void read_order(Settings& settings, const Communicator* communicator) {
  const std::string& path = settings.order_path;
  if (communicator != nullptr && is_stream(path))
    throw Error(path + " is a pipe, but each rank must read the order; give it as a file");
  naming_file(path, [&] {
    const InputFile file(path);
    const std::string text = file.read_some(0, file.size());
    if (text.find('\0') != text.npos)
      throw Error("--order needs UTF-8 text, with a name to a line");
    settings.order = ComputationOrder(listed_names(text));
    settings.policy_checksum ^= std::hash<std::string>()(text);
  });
  if (settings.order.empty())
    throw Error(path + ": --order needs a name to a line, and it has none");
}

bool has_order(const RunResult& run) {
  return std::ranges::any_of(run.files, [](const FileResult& file) {
    return file.variables.empty() ||
           std::ranges::any_of(file.variables, &VariableResult::is_ordered);
  });
}

RunResult compare_arguments(Arguments& arguments, Communicator* communicator) {
  const std::vector<std::string>& files = arguments.files;
  if (communicator == nullptr && arguments.run_command.empty() && are_directories(files))
    arguments.settings.unreadable = fork_worker();
  return run_work(arguments, communicator, [&](Settings& settings) {
    // With one limit for all steps, the spread of the last would excuse a bug in the first.
    if ((settings.is_calibrating || !settings.noise.empty()) && settings.by.empty())
      arguments.settings.by = settings.by = time_dimension(files[0], settings, communicator);
    return compare_paths(files[0], {files.begin() + 1, files.end()}, settings, communicator);
  });
}

ExitStatus compare(Arguments arguments, Communicator* communicator) {
  Settings& settings = arguments.settings;
  const ReportFormat& format =
      *std::ranges::find(report_formats(), arguments.format, &ReportFormat::name);
  settings.wants_maps = format.wants_maps;
  for (const std::string& path : arguments.reports)
    settings.wants_maps |= format_for_file(path).wants_maps;
  settings.wants_histograms = arguments.histogram;
  settings.wants_extents = !arguments.policy_to_write.empty();
  DifferenceFile difference(arguments, is_root(communicator));
  if (!settings.policy_path.empty()) apply_policy(arguments, communicator);
  if (!settings.order_path.empty()) read_order(settings, communicator);
  if (is_root(communicator)) check_outputs(arguments, {});
  difference.open();

  RunResult run = compare_arguments(arguments, communicator);
  if (!is_root(communicator)) return kWithinTolerance;
  if (std::string hint = pairing_hint(arguments.files, run.verdict <= Verdict::close);
      !hint.empty())
    run.warnings.push_back(std::move(hint));
  if (!settings.order_path.empty() && run.verdict != Verdict::error && !has_order(run))
    run.warnings.push_back(settings.order_path +
                           " names none of the variables, so --order does nothing");
  const bool shows_table = format.name == "table" && !arguments.quiet;
  if (!arguments.quiet) format.write(run, style_of(arguments, communicator), write_output);
  // Open MPI 5 moves a part of a line to standard error if that is written while it forwards
  // output.
  if (communicator != nullptr && (run.verdict > Verdict::close || !run.warnings.empty()))
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  if (!shows_table && !arguments.quiet) {
    for (const std::string& warning : run.warnings) write_diagnostic("warning: " + warning);
  }
  if (run.verdict == Verdict::error || (run.verdict == Verdict::different && !shows_table))
    write_diagnostic(reason_text(run));
  write_files(arguments, run);
  difference.commit(run);
  if (run.verdict <= Verdict::close) return kWithinTolerance;
  return run.verdict == Verdict::error ? kNotCompared : kDifferent;
}

RunOptions run_options(const Arguments& arguments) {
  RunOptions options{.command = arguments.run_command,
                     .reference = arguments.files.front(),
                     .quiet = arguments.quiet};
  if (arguments.runs > 0) options.runs = arguments.runs;
  if (arguments.jobs > 0) options.jobs = arguments.jobs;
  return options;
}

// Messages call them by their numbers, since their folders are gone by then.
void name_generated(RunResult& run, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i)
    run.runs[i].path = i == 0 ? "the plain run" : fmt::format("run {}", i + 1);
}

void calibrate_by_running(Arguments arguments, const Style& style) {
  TrustedRuns trusted(run_options(arguments));
  // Before the others, which may take hours.
  Arguments plain = arguments;
  plain.files = {arguments.files.front(), trusted.run_plain()};
  RunResult run = compare_arguments(plain, nullptr);
  name_generated(run, 1);
  check_plain_run(arguments, std::move(run));

  std::vector<std::string> generated = trusted.run_perturbed();
  generated.insert(generated.begin(), plain.files.back());
  arguments.files.insert(arguments.files.begin() + 1, generated.begin(), generated.end());
  run = compare_arguments(arguments, nullptr);
  check_outputs(arguments, run.files);
  name_generated(run, generated.size());
  const std::set<std::string>& programs = trusted.perturbed_programs();
  if (!arguments.quiet || run.verdict == Verdict::identical)
    write_diagnostic("rounding was perturbed in " +
                     list_text({programs.begin(), programs.end()}, 5));
  write_calibration(arguments, std::move(run), Runs::generated, style);
}

ExitStatus calibrate(Arguments arguments, Communicator* communicator) {
  arguments.settings = measuring(arguments.settings);
  if (is_root(communicator)) check_outputs(arguments, {});
  const Style style = style_of(arguments, communicator);
  if (!arguments.run_command.empty()) {
    if (communicator != nullptr)
      throw Error("repdiff-mpi cannot start runs; use `repdiff calibrate --run 'mpiexec ...'`");
    calibrate_by_running(arguments, style);
    return kWithinTolerance;
  }
  RunResult run = compare_arguments(arguments, communicator);
  if (!is_root(communicator)) return kWithinTolerance;
  check_outputs(arguments, run.files);
  write_calibration(arguments, std::move(run), Runs::given, style);
  return kWithinTolerance;
}

ExitStatus stats(const Arguments& arguments, Communicator* communicator) {
  const std::vector<VariableStats> variables =
      run_work(arguments, communicator, [&](const Settings& settings) {
        return is_root(communicator) ? path_stats(arguments.files, settings)
                                     : std::vector<VariableStats>();
      });
  if (!is_root(communicator)) return kWithinTolerance;
  write_output((arguments.format == "json" ? stats_json : stats_table)(
      variables, style_of(arguments, communicator)));
  ExitStatus status = kWithinTolerance;
  for (const VariableStats& variable : variables) {
    if (variable.error.empty()) continue;
    write_diagnostic((variable.name.empty() ? "" : variable.name + ": ") + variable.error);
    status = kNotCompared;
  }
  return status;
}

ExitStatus write_fingerprint(const Arguments& arguments, Communicator* communicator) {
  if (is_root(communicator)) check_fingerprint_path(arguments);
  const std::string text = run_work(arguments, communicator, [&](const Settings& settings) {
    return fingerprint_of(arguments.files.front(), settings, communicator);
  });
  if (!is_root(communicator)) return kWithinTolerance;
  write_atomically(arguments.fingerprint_to_write, text);
  if (!arguments.quiet)
    write_output(printable(fmt::format("wrote {}, of {}", arguments.fingerprint_to_write,
                                       count_text(text.size(), "byte"))) +
                 "\n");
  return kWithinTolerance;
}

ExitStatus run(const Arguments& arguments, Communicator* communicator) {
  if (!arguments.message.empty()) {
    if (is_root(communicator)) write_output(arguments.message);
    return kWithinTolerance;
  }
  if (const std::string pattern = unmatched_pattern(arguments.files);
      is_root(communicator) && !pattern.empty())
    write_diagnostic(pattern);
  const auto start = std::chrono::steady_clock::now();
  const ExitStatus status = arguments.command == kStats ? stats(arguments, communicator)
                            : arguments.command == kFingerprint
                                ? write_fingerprint(arguments, communicator)
                            : arguments.command == kCalibrate ? calibrate(arguments, communicator)
                                                              : compare(arguments, communicator);
  if (arguments.profile && is_root(communicator)) {
    using Milliseconds = std::chrono::duration<double, std::milli>;
    const double processor = 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
    const double locked = Milliseconds(SerialSection::time_held()).count();
    write_diagnostic(fmt::format(
        "{:.1f} ms elapsed, {:.1f} ms on all threads, {:.1f} ms ({:.0f}%) under a library's lock",
        Milliseconds(std::chrono::steady_clock::now() - start).count(), processor, locked,
        100 * locked / processor));
    if (communicator != nullptr) write_diagnostic(communicator->profile());
  }
  return status;
}

}  // namespace

int run_command(char** argv, Communicator* communicator) {
  guard_process();
  const PreciseArithmetic precise;
  std::vector<std::string> words;
  for (char** word = argv + 1; *word != nullptr; ++word) words.emplace_back(*word);
  ExitStatus status = kNotCompared;
  std::string failure;
  try {
    status = run(parse_arguments(words, is_root(communicator)), communicator);
  } catch (const std::exception& error) {
    failure = error.what();
    if (is_root(communicator)) write_diagnostic(failure);
  }
  if (status == kNotCompared && is_root(communicator)) report_shortage();
  if (communicator != nullptr) communicator->finish(failure);
  return is_root(communicator) ? status : kWithinTolerance;
}

}  // namespace repdiff
