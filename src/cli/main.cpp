#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <chrono>
#include <ctime>

#include "cli/arguments.h"
#include "cli/process.h"
#include "cli/terminal.h"
#include "compare/files.h"
#include "compare/stats.h"
#include "formats/hdf5/hdf5.h"
#include "kernel/kernel.h"
#include "kernel/simd/simd.h"
#include "report/phrases.h"

namespace repdiff {
namespace {

enum Status : int { kWithinTolerance = 0, kDifferent = 1, kNotCompared = 2 };

// Calls work(settings) on the threads that were asked for, under a progress bar.
template <class Work>
auto run_work(const Arguments& arguments, Work work) {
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
  ProgressBar bar(!arguments.quiet);
  settings.resources.progress = bar.progress();
  return tbb::task_arena(threads).execute([&] { return work(settings); });
}

Style style_of(const Arguments& arguments) {
  Style style = output_style();
  style.verbose = arguments.verbose;
  style.full_histograms = arguments.histogram;
  return style;
}

Status compare(const Arguments& arguments) {
  RunResult run;
  run.tolerance = arguments.settings.tolerance;
  run.files.push_back(run_work(arguments, [&](const Settings& settings) {
    return compare_files(arguments.files[0], arguments.files[1], settings);
  }));
  run.verdict = run.files.front().verdict;

  const bool as_table = arguments.format == "table";
  const auto report = as_table                     ? table_report
                      : arguments.format == "rows" ? rows_report
                                                   : json_report;
  if (!arguments.quiet) write_output(report(run, style_of(arguments)));
  if (run.verdict <= Verdict::close) return kWithinTolerance;
  if (run.verdict == Verdict::error || arguments.quiet || !as_table)
    write_complaint(reason_text(run));
  return run.verdict == Verdict::error ? kNotCompared : kDifferent;
}

Status stats(const Arguments& arguments) {
  const std::vector<VariableStats> variables = run_work(arguments, [&](const Settings& settings) {
    return file_stats(arguments.files[0], settings);
  });
  write_output(
      (arguments.format == "json" ? stats_json : stats_table)(variables, style_of(arguments)));
  Status status = kWithinTolerance;
  for (const VariableStats& variable : variables) {
    if (variable.error.empty()) continue;
    write_complaint(variable.name + ": " + variable.error);
    status = kNotCompared;
  }
  return status;
}

Status run(const Arguments& arguments) {
  if (arguments.command == Command::print) {
    write_output(arguments.message);
    return kWithinTolerance;
  }
  const auto start = std::chrono::steady_clock::now();
  const Status status = arguments.command == Command::stats ? stats(arguments) : compare(arguments);
  if (arguments.profile) {
    using Milliseconds = std::chrono::duration<double, std::milli>;
    const double processor = 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
    const double locked = Milliseconds(hdf5_lock_time()).count();
    write_complaint(fmt::format(
        "{:.1f} ms elapsed, {:.1f} ms on all threads, {:.1f} ms ({:.0f}%) under a library's lock",
        Milliseconds(std::chrono::steady_clock::now() - start).count(), processor, locked,
        100 * locked / processor));
  }
  return status;
}

}  // namespace
}  // namespace repdiff

int main(int argc, char** argv) {
  using namespace repdiff;
  guard_process();
  const PreciseArithmetic precise;
  try {
    leave(run(parse_arguments({argv + 1, argv + argc})));
  } catch (const std::exception& error) {
    write_complaint(error.what());
    leave(kNotCompared);
  }
}
