#include "policy/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "report/report.h"

namespace repdiff {
namespace {

// A kind of value. `parse` undoes `print`, which only a policy key needs.
template <class T>
struct Syntax {
  TomlType type;
  std::string_view wanted;
  std::optional<T> (*parse)(std::string_view);
  std::string (*print)(const T&) = nullptr;
};

template <class T>
std::string plain_text(const T& value) {
  return fmt::to_string(value);
}

template <class T>
std::optional<T> value_if(bool is_valid, T value) {
  return is_valid ? std::optional(std::move(value)) : std::nullopt;
}

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return value_if(error == std::errc() && end == text.data() + text.size(), number);
}

constexpr Syntax<bool> kSwitch{TomlType::boolean, "true or false",
                               [](std::string_view text) { return std::optional(text != "false"); },
                               plain_text};

constexpr Syntax<double> kLimit{TomlType::number, "a number of 0 or more, such as 1e-6",
                                [](std::string_view text) {
                                  const double limit = parse_number<double>(text).value_or(-1);
                                  return value_if(std::isfinite(limit) && limit >= 0, limit + 0.0);
                                },
                                plain_text};

constexpr Syntax<std::uint64_t> kCount{TomlType::count, "a whole number of 0 or more",
                                       parse_number<std::uint64_t>, plain_text};

constexpr Syntax<std::uint64_t> kByteCount{
    TomlType::count, "a number of bytes, such as 512 or 2G",
    [](std::string_view text) -> std::optional<std::uint64_t> {
      // Without a suffix, npos + 1 is 0.
      const std::size_t shift =
          text.empty() ? 0 : 10 * (std::string_view("KMG").find(text.back()) + 1);
      const auto count =
          parse_number<std::uint64_t>(text.substr(0, text.size() - (shift > 0 ? 1 : 0)));
      if (!count) return std::nullopt;
      return value_if(*count << shift >> shift == *count, *count << shift);
    },
    plain_text};

constexpr Syntax<std::string> kText{
    TomlType::string, "a pattern",
    [](std::string_view text) { return std::optional<std::string>(text); }, plain_text};

// Never empty, since an unset shell variable must not switch an option off.
constexpr Syntax<std::string> kName{
    TomlType::name, "a value",
    [](std::string_view text) { return value_if(!text.empty(), std::string(text)); }, plain_text};

template <std::vector<std::string> ReadOptions::*kPatterns>
constexpr Syntax<std::string> kRegex{TomlType::string, "a regular expression",
                                     [](std::string_view text) {
                                       ReadOptions options;
                                       (options.*kPatterns).emplace_back(text);
                                       check_line_patterns(options);
                                       return std::optional<std::string>(text);
                                     },
                                     plain_text};

constexpr Syntax<Outliers> kOutliers{
    TomlType::name, "a whole number, or a share below 50%, such as 0.1%",
    [](std::string_view text) {
      const bool is_percent = text.ends_with('%');
      const double amount =
          parse_number<double>(text.substr(0, text.size() - (is_percent ? 1 : 0))).value_or(-1);
      return value_if(
          amount >= 0 && (is_percent ? amount < 50 : parse_number<std::uint64_t>(text).has_value()),
          Outliers{amount, is_percent});
    },
    [](const Outliers& outliers) {
      return outliers.is_percent ? fmt::format("{}%", outliers.amount)
                                 : fmt::format("{:.0f}", outliers.amount);
    }};

constexpr Syntax<Renaming> kRenaming{
    TomlType::string, "FROM=TO",
    [](std::string_view text) { return std::optional(parse_renaming(text)); },
    [](const Renaming& renaming) { return renaming.from + "=" + renaming.to; }};

constexpr Syntax<IndexRange> kRange{TomlType::string, "[A:|B:]DIM=START:STOP, such as x=1:-1",
                                    parse_index_range,
                                    [](const IndexRange& range) { return range.text; }};

constexpr Syntax<RecordLayout> kLayout{
    TomlType::string, "a layout",
    [](std::string_view text) { return std::optional(parse_layout(text)); },
    [](const RecordLayout& layout) { return layout.text; }};

constexpr Syntax<Shape> kShape{
    TomlType::shape, "lengths of 1 or more, such as 721,1440", shape_from,
    [](const Shape& shape) { return fmt::format("{}", fmt::join(shape, ",")); }};

constexpr Syntax<Element> kDtype{
    TomlType::string,
    "f16, bf16, f32, f64, f128, i8 to i64 or u8 to u64, with \"be\" after it for big-endian, "
    "f80, or an 8-bit float such as f8e4m3",
    raw_type_named, raw_type_name};

constexpr Syntax<DType> kPrecision{
    TomlType::string, "f16, bf16, f32, f64 or f128",
    [](std::string_view text) -> std::optional<DType> {
      for (const DType type : {DType::f16, DType::bf16, DType::f32, DType::f64, DType::f128}) {
        if (name_of(type) == text) return type;
      }
      return std::nullopt;
    },
    [](const DType& type) { return std::string(name_of(type)); }};

constexpr Syntax<int> kThreads{TomlType::count, "a number from 1 to 1024",
                               [](std::string_view text) {
                                 const int count = parse_number<int>(text).value_or(0);
                                 return value_if(count >= 1 && count <= 1024, count);
                               }};

constexpr Syntax<int> kRuns{TomlType::count, "a number from 2 to 1000", [](std::string_view text) {
                              const int count = parse_number<int>(text).value_or(0);
                              return value_if(count >= 2 && count <= 1000, count);
                            }};

constexpr Syntax<Device> kDevice{TomlType::string, "cpu or cuda", [](std::string_view text) {
                                   return value_if(text == "cpu" || text == "cuda",
                                                   text == "cpu" ? Device::cpu : Device::cuda);
                                 }};

// `member` is a T, which is unset while it is T(); an optional T; or, if the option is repeatable,
// a vector of them.
template <class Member, class T>
OptionField field(Member& member, const Syntax<T>& syntax) {
  constexpr bool kRepeatable = std::is_same_v<Member, std::vector<T>>;
  const auto store = [&member, parse = syntax.parse](std::string_view text) {
    std::optional<T> value = parse(text);
    if (!value) return false;
    if constexpr (kRepeatable) {
      member.push_back(std::move(*value));
    } else {
      member = std::move(*value);
    }
    return true;
  };
  const auto values = [&member, print = syntax.print] {
    std::vector<std::string> texts;
    if constexpr (kRepeatable) {
      std::ranges::transform(member, std::back_inserter(texts), print);
    } else if constexpr (std::is_same_v<Member, T>) {
      if (member != T()) texts.push_back(print(member));
    } else {
      if (member) texts.push_back(print(*member));
    }
    return texts;
  };
  return {syntax.type, syntax.wanted, kRepeatable, store, values};
}

}  // namespace

std::vector<Option> option_table(Arguments& arguments) {
  constexpr std::string_view kGeneral = "Options";
  constexpr std::string_view kTolerance = "Tolerance (with no limit, rounding noise passes)";
  constexpr std::string_view kTrusted = "Trusted runs";
  constexpr std::string_view kInput = "Input";
  constexpr std::string_view kOutput = "Output";
  constexpr std::string_view kResources = "Where it runs (never changes a result)";

  constexpr unsigned kAll = kCompare | kStats | kCalibrate | kFingerprint;
  constexpr unsigned kSavedKey = kTopKey | kDrafted | kLearnt;
  constexpr unsigned kLimitKey = kTopKey | kRuleKey | kIsLimit;

  Settings& settings = arguments.settings;
  Tolerance& tolerance = settings.criteria.tolerance;
  RawLayout& raw = settings.reading.raw;
  // clang-format off
  return {
      {kGeneral, "help", "", "Print this help message and exit",
       kAll, field(arguments.help, kSwitch), 'h'},
      {kGeneral, "version", "", "Print the version and exit",
       kAll, field(arguments.version, kSwitch)},

      {kTolerance, "atol", "X", "A value passes if |a-b| <= X,",
       kCompare | kLimitKey, field(tolerance.atol, kLimit)},
      {kTolerance, "rtol", "X", "or if |a-b| <= X * max(|a|,|b|),",
       kCompare | kLimitKey, field(tolerance.rtol, kLimit)},
      {kTolerance, "ulps", "N", "or if a and b are at most N ULPs apart",
       kCompare | kLimitKey, field(tolerance.ulps, kCount)},
      {kTolerance, "norm-tol", "X", "Each variable's rel-diff must be at most X",
       kCompare | kLimitKey, field(tolerance.norm_tol, kLimit)},
      {kTolerance, "outliers", "N[%]", "So many values of a variable may be beyond the limit",
       kCompare | kLimitKey, field(settings.criteria.outliers, kOutliers)},
      {kTolerance, "exact", "", "Only the same type, bits and mask pass",
       kCompare | kLimitKey, field(tolerance.exact, kSwitch)},
      {kTolerance, "noise", "RUN", "Take the limits from a run that is trusted to be good",
       kCompare | kTopKey | kIsLimit, field(settings.noise, kName)},
      {kTolerance, "precision", "T", "The runs' arithmetic, if it is not the stored type",
       kCompare | kCalibrate | kSavedKey | kRuleKey, field(settings.criteria.precision, kPrecision)},
      {kTolerance, "fail-on-nan", "", "NaN or infinity fails even where both sides hold it",
       kCompare | kSavedKey | kRuleKey, field(tolerance.fail_on_nan, kSwitch)},
      {kTolerance, "allow-missing", "", "Tolerate variables and files that B lacks",
       kCompare | kSavedKey | kRuleKey, field(settings.criteria.allow_missing, kSwitch)},
      {kTolerance, "allow-extra", "", "Tolerate variables and files that B adds",
       kCompare | kSavedKey | kRuleKey, field(settings.criteria.allow_extra, kSwitch)},
      {kTolerance, "policy", "FILE", "Settings, and limits for each variable, in TOML",
       kCompare, field(settings.policy_path, kName)},
      {kTolerance, "write-policy", "FILE", "Draft a policy from the differences seen",
       kCompare, field(arguments.policy_to_write, kName)},

      {kTrusted, "run", "COMMAND", "Make them with this; {} is a folder to write to",
       kCalibrate, field(arguments.run_command, kName)},
      {kTrusted, "runs", "N", "How many: one plain, the rest perturbed; default: 6",
       kCalibrate, field(arguments.runs, kRuns)},
      {kTrusted, "jobs", "N", "How many at once; default: 1",
       kCalibrate, field(arguments.jobs, kThreads)},

      {kInput, "only", "GLOB", "Take only these variables",
       kAll | kSavedKey, field(settings.selection.only, kText)},
      {kInput, "exclude", "GLOB", "Leave out these variables",
       kAll | kSavedKey | kFileKey | kAddsUp, field(settings.selection.exclude, kText)},
      {kInput, "only-files", "GLOB", "In directories, take only these paths",
       kAll | kSavedKey, field(settings.file_selection.only, kText)},
      {kInput, "exclude-files", "GLOB", "In directories, leave out these paths",
       kAll | kSavedKey | kAddsUp, field(settings.file_selection.exclude, kText)},
      {kInput, "rename", "FROM=TO", "Pair other names, as with 'module.*=*'",
       kCompare | kCalibrate | kSavedKey | kAddsUp, field(settings.renamings, kRenaming)},
      {kInput, "slice", "DIM=I:J", "Take this index range; A:DIM or B:DIM for one side",
       kCompare | kCalibrate | kSavedKey, field(settings.ranges, kRange)},
      {kInput, "transpose", "", "Pair axes by name, and ignore those of length 1",
       kCompare | kCalibrate | kSavedKey, field(settings.transpose, kSwitch)},
      {kInput, "sort-by", "VAR,...", "Pair points or rows by these variables' values",
       kCompare | kCalibrate | kSavedKey, field(settings.sort_keys, kName)},
      {kInput, "where", "VAR", "Compare only where A's VAR is neither 0 nor masked",
       kCompare | kCalibrate | kSavedKey, field(settings.where, kName)},
      {kInput, "broadcast", "", "Compare A with each slice along B's first axis",
       kCompare | kSavedKey, field(settings.broadcast, kSwitch)},
      {kInput, "truth", "FILE", "Also measure both sides against a more precise result",
       kCompare, field(settings.truth, kName)},
      {kInput, "truth-dtype", "T", "Its type, if it is raw",
       kCompare, field(settings.truth_type, kDtype)},
      {kInput, "dtype", "T", "Type of raw input: f32, f64be, bf16, i16, u8, ...",
       kAll | kSavedKey | kFileKey, field(raw.type, kDtype)},
      {kInput, "shape", "N,M", "Shape of raw input, slowest axis first",
       kAll | kSavedKey | kFileKey, field(raw.shape, kShape)},
      {kInput, "offset", "BYTES", "Header to skip in raw input",
       kAll | kSavedKey | kFileKey, field(raw.offset, kByteCount)},
      {kInput, "layout", "PARTS", "A record's types, as 'record1=i32[3],f64'",
       kAll | kSavedKey | kFileKey | kAddsUp, field(raw.records, kLayout)},
      {kInput, "ignore-lines", "REGEX", "In text, leave out the lines that match",
       kAll | kSavedKey | kFileKey | kAddsUp,
       field(settings.reading.ignore_lines, kRegex<&ReadOptions::ignore_lines>)},
      {kInput, "only-lines", "REGEX", "In text, take only the lines that match",
       kAll | kSavedKey, field(settings.reading.only_lines, kRegex<&ReadOptions::only_lines>)},

      {kOutput, "format", "F", fmt::format("{}", fmt::join(format_names(kCompare), ", ")),
       kCompare, field(arguments.format, kName)},
      {kOutput, "format", "F", fmt::format("{}", fmt::join(format_names(kStats), ", ")),
       kStats, field(arguments.format, kName)},
      {kOutput, "report", "FILE", "Also write a report, by extension",
       kCompare, field(arguments.reports, kText)},
      {kOutput, "diff", "FILE.nc", "Write A - B for the variables that differ, as NetCDF",
       kCompare | kTopKey, field(arguments.difference, kName)},
      {kOutput, "output", "FILE", "The policy to write, which must not exist yet",
       kCalibrate, field(arguments.policy_to_write, kName), 'o'},
      {kOutput, "output", "FILE", "The fingerprint to write",
       kFingerprint, field(arguments.fingerprint_to_write, kName), 'o'},
      {kOutput, "force", "", "Replace an older fingerprint",
       kFingerprint, field(arguments.replaces, kSwitch)},
      {kOutput, "by", "DIM", "Also break the numbers down along a dimension",
       kCompare | kTopKey | kDrafted, field(settings.by, kName)},
      {kOutput, "by", "DIM", "Learn limits for each step along it; default: time",
       kCalibrate | kLearnt, field(settings.by, kName)},
      {kOutput, "order", "FILE", "The variables as they were computed, a name to a line",
       kCompare | kTopKey, field(settings.order_path, kName)},
      {kOutput, "histogram", "", "Print each differing variable's ULP histogram in full",
       kCompare, field(arguments.histogram, kSwitch)},
      {kOutput, "verbose", "", "List every variable, and values in full",
       kCompare | kStats | kCalibrate, field(arguments.verbose, kSwitch), 'v'},
      {kOutput, "quiet", "", "Print only what goes wrong",
       kCompare | kCalibrate | kFingerprint, field(arguments.quiet, kSwitch), 'q'},

      {kResources, "threads", "N", "Default: every core that it may use",
       kAll, field(arguments.threads, kThreads)},
      {kResources, "simd", "TARGET", "Instruction set; `--simd list` names the usable ones",
       kAll, field(arguments.simd, kText)},
      {kResources, "device", "cpu|cuda", "Default: cpu",
       kCompare | kStats | kCalibrate, field(settings.resources.device, kDevice)},
      {kResources, "memory", "BYTES", "Cap on the values that all threads hold, such as 2G",
       kAll, field(settings.resources.memory, kByteCount)},
      {kResources, "profile", "", "Print the time spent, and the share under a lock",
       kAll, field(arguments.profile, kSwitch)},
  };
  // clang-format on
}

std::vector<std::string_view> format_names(Use command) {
  if (command == kStats) return {"table", "json"};
  std::vector<std::string_view> names;
  for (const ReportFormat& format : report_formats()) names.push_back(format.name);
  return names;
}

}  // namespace repdiff
