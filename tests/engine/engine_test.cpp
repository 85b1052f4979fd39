// The pipeline, on arrays in memory.
#include <atomic>
#include <cmath>
#include <numeric>

#include "engine/compare.h"
#include "formats/io/memory_variable.h"
#include "judge/variable.h"
#include "plan/plan.h"
#include "support/catch.h"

namespace repdiff::test {
namespace {

Variable array_of(std::string name, Shape shape, const std::vector<double>& values,
                  std::vector<std::string> dimensions = {}) {
  const auto bytes = std::as_bytes(std::span(values));
  Variable variable = numbers_in_memory(std::move(name), DType::f64, std::move(shape),
                                        {bytes.begin(), bytes.end()});
  variable.dimensions = std::move(dimensions);
  return variable;
}

DatasetPtr dataset_of(std::string label, std::vector<Variable> variables) {
  Dataset dataset;
  dataset.label = std::move(label);
  dataset.variables = std::move(variables);
  for (const Variable& variable : dataset.variables)
    dataset.dimensions.insert(variable.dimensions.begin(), variable.dimensions.end());
  return std::make_shared<const Dataset>(std::move(dataset));
}

std::vector<FileResult> results_of(const Inputs& inputs, const Settings& settings = {}) {
  OptionUsage usage(settings);
  return compare(inputs, {settings, usage, "a"}).results;
}

FileResult result_of(std::vector<Variable> a, std::vector<Variable> b,
                     const Settings& settings = {}) {
  return results_of({dataset_of("a", std::move(a)), {dataset_of("b", std::move(b))}}, settings)
      .front();
}

Variable counting_opens(Variable variable, std::atomic<int>& opens) {
  variable.open = [open = variable.open, &opens] {
    ++opens;
    return open();
  };
  return variable;
}

}  // namespace

TEST_CASE("each variable gets its own verdict, and the dataset the worst") {
  const FileResult result = result_of(
      {array_of("same", {2}, {1.5, 2.5}), array_of("noisy", {2}, {1.5, 2.5}),
       array_of("wrong", {2}, {1.5, 2.5}), array_of("gone", {}, {1})},
      {array_of("same", {2}, {1.5, 2.5}), array_of("noisy", {2}, {1.5, std::nextafter(2.5, 3)}),
       array_of("wrong", {2}, {1.5, 3})});
  CHECK(result.verdict == Verdict::different);
  REQUIRE(result.variables.size() == 4);
  CHECK(result.variables[0].presence == Presence::only_in_a);
  CHECK(result.variables[1].judgement.verdict == Verdict::close);
  CHECK(result.variables[2].judgement.verdict == Verdict::identical);
  const Statistics& wrong = result.variables[3].judgement.statistics;
  CHECK(wrong.min_diff == -0.5);
  CHECK(wrong.worst.value().position == 1);
}

TEST_CASE("runs read A together, and one that cannot be read costs only its own result") {
  std::atomic<int> opens = 0;
  Settings settings;
  settings.renamings = {{"old", "new"}};
  Inputs inputs{dataset_of("a", {counting_opens(array_of("old", {2}, {1, 2}), opens)}),
                {dataset_of("b", {array_of("new", {2}, {1, 2})}),
                 dataset_of("c", {array_of("new", {2}, {1, 5})})}};
  CHECK(results_of(inputs, settings)[1].verdict == Verdict::different);
  CHECK(opens == 1);
  CHECK(inputs.a->variables.front().name == "old");

  Variable damaged = array_of("new", {2}, {1, 2});
  damaged.open = []() -> std::unique_ptr<Cursor> { throw Error("bad checksum"); };
  inputs.runs.push_back(dataset_of("d", {damaged}));
  const std::vector<FileResult> results = results_of(inputs, settings);
  CHECK(results[0].verdict == Verdict::identical);
  CHECK(results[1].verdict == Verdict::different);
  CHECK(results[2].verdict == Verdict::error);
  CHECK(results[2].reason == "new: d: bad checksum");
}

TEST_CASE("planning reads nothing, and a check that was not measured does not pass") {
  std::atomic<int> opens = 0;
  const DatasetPtr a = dataset_of("a", {counting_opens(array_of("x", {2}, {1, 2}), opens)});
  const Settings settings;
  OptionUsage usage(settings);
  const Scope scope{settings, usage, "a"};
  const std::vector<Pair> pairs = adapt({a, {a}}, scope);
  const Job job = Plan(pairs, scope).job(0);
  CHECK(opens == 0);
  REQUIRE(job.front().is_measurable());
  CHECK(judge_variable(job.front(), {}, settings, {}).judgement.verdict == Verdict::error);
}

TEST_CASE("a broadcast array meets each slice, and --by names the first that fails") {
  Settings settings;
  settings.broadcast = true;
  settings.by = "rank";
  const FileResult result =
      result_of({array_of("x", {2}, {1.5, 2}, {"i"})},
                {array_of("x", {3, 2}, {1.5, 2, 1.5, 2, 1.5, 7}, {"rank", "i"})}, settings);
  const VariableResult& x = result.variables.at(0);
  CHECK(x.slices.value().first_failing == 2U);
  CHECK(x.first_difference->position == 5);
}

TEST_CASE("the truth says which side is closer, and changes no verdict") {
  const auto one = [](const char* label, double value) {
    return dataset_of(label, {array_of("x", {1}, {value})});
  };
  const FileResult result = results_of({one("a", 1), {one("b", 2)}, one("truth", 1.75)}).front();
  CHECK(result.verdict == Verdict::different);
  CHECK(result.variables.at(0).truth->closer == Truth::Closer::b);
}

TEST_CASE("datasets with nothing to compare do not pass") {
  CHECK(result_of({}, {}).verdict == Verdict::error);
  Settings settings;
  settings.criteria.allow_missing = settings.criteria.allow_extra = true;
  CHECK(result_of({array_of("x", {}, {1})}, {array_of("y", {}, {1})}, settings).verdict ==
        Verdict::error);
}

}  // namespace repdiff::test
