// Holds nothing about when, where or how the run was made, so that two runs give the same bytes.
// docs/report.schema.json describes it.
#include "model/dtype.h"
#include "model/text.h"
#include "report/advice.h"
#include "report/entries.h"
#include "report/error_entry.h"
#include "report/json_writer.h"
#include "report/layers.h"
#include "report/margins.h"
#include "report/numbers.h"
#include "report/report.h"
#include "report/truth.h"

namespace repdiff {
namespace {

constexpr unsigned kVersion = 1;

void write_value(JsonWriter& json, const Value& value) {
  if (value.dtype == DType::text) return json.value(value.exact);
  if (is_integer(value.dtype) && !value.exact.empty()) return json.literal(value.exact);
  json.value(value.number);
}

void add_place(JsonWriter& json, const Place& place, const VariableResult& variable) {
  json.field("index", index_in_file(variable, place.position));
  write_value(json.key("a"), place.a);
  write_value(json.key("b"), place.b);
  if (place.a.masked) json.key("a_masked").literal("true");
  if (place.b.masked) json.key("b_masked").literal("true");
}

void add_description(JsonWriter& json, DType dtype, const Shape& shape) {
  json.field("dtype", name_of(dtype));
  json.field("shape", shape);
  json.field("count", element_count(shape));
}

void add_presence(JsonWriter& json, Presence presence) {
  if (presence != Presence::both)
    json.field("only_in", presence == Presence::only_in_a ? "a" : "b");
}

// `numbers` are those of the variable, or of one of its slices.
void add_numbers(JsonWriter& json, const Statistics& numbers, const VariableResult& variable) {
  const auto add = [&](std::string_view name, auto number) { json.field(name, number); };
  if (variable.unseen_error) {
    add("rms_diff", numbers.rms_diff);
    return add("rel_diff", numbers.rel_diff);
  }
  for_each_count(numbers, add);
  if (variable.dtype != DType::text) {
    add("excused", numbers.excused);
    for_each_measure(numbers, add);
    json.field("ulp_histogram", numbers.ulp_histogram);
  }
  if (numbers.worst) json.key("worst").object([&] { add_place(json, *numbers.worst, variable); });
}

void add_digits(JsonWriter& json, const Statistics& numbers) {
  if (const std::optional<unsigned> digits = digits_of_agreement(numbers))
    json.field("digits", digits);
}

void add_broadcast(JsonWriter& json, const VariableResult& variable) {
  json.field("slices", variable.shape.front());
  const Place* first = variable.first_difference.get();
  if (first == nullptr) return json.key("first_differing_slice").literal("null");
  json.field("first_differing_slice", index_in_file(variable, first->position).front());
  json.key("first_difference").object([&] {
    add_place(json, *first, variable);
    for (const auto& [key, value] :
         {std::pair("a_hex", &first->a), std::pair("b_hex", &first->b)}) {
      if (const std::string hex = hex_text(*value); !hex.empty()) json.field(key, hex);
    }
  });
}

void add_truth(JsonWriter& json, const Truth& truth) {
  for (const auto& side : {std::pair("a", &truth.a), std::pair("b", &truth.b)}) {
    const Statistics& numbers = *side.second;
    json.key(side.first).object([&] {
      json.field("compared", numbers.compared);
      json.field("differing", numbers.differing);
      json.field("mismatched", numbers.mismatched);
      for_each_measure(numbers,
                       [&](std::string_view name, auto number) { json.field(name, number); });
      json.field("ulp_histogram", numbers.ulp_histogram);
      add_digits(json, numbers);
    });
  }
  json.field("closer", name_of(truth.closer));
  json.field("ratio", error_ratio(truth));
}

void add_limits(JsonWriter& json, const Tolerance& tolerance) {
  if (tolerance.atol) json.field("atol", tolerance.atol);
  if (tolerance.rtol) json.field("rtol", tolerance.rtol);
  if (tolerance.ulps) json.field("ulps", tolerance.ulps);
  if (tolerance.norm_tol) json.field("norm_tol", tolerance.norm_tol);
}

void add_bound_check(JsonWriter& json, const BoundCheck& point) {
  json.field("atol", point.bounds.atol);
  json.field("norm_tol", point.bounds.norm_tol);
  json.key("tested").literal(point.bounds.tested ? "true" : "false");
  json.field("margin", point.margin);
  if (point.bounds.catches) json.field("catches", point.bounds.catches);
  if (point.bounds.is_residual) json.key("residual").literal("true");
  if (const std::optional<Interval>& members = point.bounds.members)
    json.field("members", std::vector{members->least, members->greatest});
}

void add_envelope(JsonWriter& json, const VariableResult& variable) {
  const std::vector<BoundCheck>& points = variable.bound_checks;
  const Margin margin = margin_of(points);
  const auto slice_at = [&](std::optional<std::size_t> index) {
    return index && is_by_slice(variable) ? variable.slices->in_file(points[*index].slice)
                                          : std::nullopt;
  };
  json.field("margin", margin.factor);
  json.field("tightest_slice", slice_at(margin.tightest));
  json.field("first_outside_slice", slice_at(margin.first_outside));
  json.field("tested_checks", margin.tested);
  json.key("checks").list([&] {
    for (std::size_t i = 0; i < points.size(); ++i) {
      json.compact_object([&] {
        json.field("slice", slice_at(i));
        add_bound_check(json, points[i]);
      });
    }
  });
}

void add_slices(JsonWriter& json, const Slices& slices, const VariableResult& variable) {
  json.field("by", slices.dimension);
  json.field("first_differing_slice", slices.in_file(slices.first_differing));
  json.field("first_failing_slice", slices.in_file(slices.first_failing));
  json.key("slices").list([&] {
    for (std::size_t i = 0; i < slices.all.size(); ++i) {
      json.compact_object([&] {
        json.field("index", slices.start + i);
        if (i < slices.labels.size()) json.field("label", slices.labels[i]);
        json.field("count", slices.all[i].count);
        add_numbers(json, slices.all[i], variable);
      });
    }
  });
}

void add_diagnosis(JsonWriter& json, const Diagnosis& diagnosis) {
  if (diagnosis.symptom != Symptom::none) {
    json.field("kind", name_of(diagnosis.symptom));
    json.field("text", diagnosis.text);
  }
  json.key("in_doubt").literal(diagnosis.is_in_doubt ? "true" : "false");
  const Advice& advice = diagnosis.advice;
  if (!advice.limit.is_auto()) json.key("limit").object([&] { add_limits(json, advice.limit); });
  if (!advice.ignore_lines.empty()) json.field("ignore_lines", advice.ignore_lines);
  if (advice.excludes) json.field("exclude", advice.variable);
}

void add_variable(JsonWriter& json, const VariableResult& variable) {
  const Judgement& judgement = variable.judgement;
  json.field("name", variable.name);
  json.field("verdict", name_of(judgement.verdict));
  if (!judgement.passed()) json.field("reason", judgement.reason);
  if (!variable.location.empty()) json.field("location", variable.location);
  add_presence(json, variable.presence);
  if (variable.dtype) add_description(json, *variable.dtype, variable.shape);
  if (variable.dtype_b && variable.dtype_b != variable.dtype)
    json.field("dtype_b", name_of(*variable.dtype_b));
  if (!variable.start.empty()) json.field("start", variable.start);
  if (!variable.policy_rule.empty()) json.field("rule", variable.policy_rule);
  if (has_counts(variable)) {
    if (variable.step > 0) json.field("step", variable.step);
    if (variable.step_b != variable.step) json.field("step_b", variable.step_b);
    add_numbers(json, judgement.statistics, variable);
    add_digits(json, judgement.statistics);
  }
  if (variable.unseen_error) json.key("estimated").literal("true");
  if (has_estimates(variable)) {
    add_numbers(json, judgement.statistics, variable);
    json.field("unseen_error", variable.unseen_error);
  }
  if (variable.broadcast) json.key("broadcast").object([&] { add_broadcast(json, variable); });
  if (variable.truth) json.key("truth").object([&] { add_truth(json, *variable.truth); });
  if (!judgement.would_pass.is_auto())
    json.key("would_pass").object([&] { add_limits(json, judgement.would_pass); });
  if (variable.diagnosis)
    json.key("diagnosis").object([&] { add_diagnosis(json, *variable.diagnosis); });
  if (!variable.bound_checks.empty())
    json.key("envelope").object([&] { add_envelope(json, variable); });
  if (variable.slices) add_slices(json, *variable.slices, variable);
}

void add_file(JsonWriter& json, const FileResult& file) {
  if (!file.name.empty()) json.field("name", file.name);
  json.field("a", file.a);
  json.field("b", file.b);
  json.field("verdict", name_of(file.verdict));
  if (!file.reason.empty()) json.field("reason", file.reason);
  add_presence(json, file.presence);
  if (const VariableResult* first = first_beyond_tolerance(file))
    json.field("first_failing", first->name);
  if (const std::optional<Jump> entry = error_entry(file)) json.field("enters", entry->layer->name);
  json.field("notes", file.notes);
  for (const auto& [key, count] : {std::pair("variables_left_out", file.left_out.variables),
                                   {"lines_left_out", file.left_out.lines},
                                   {"bytes_left_out", file.left_out.bytes},
                                   {"values_left_out", file.left_out.values}}) {
    if (count > 0) json.field(key, count);
  }
  json.key("variables").list([&] {
    for (const VariableResult& variable : file.variables)
      json.object([&] { add_variable(json, variable); });
  });
}

void add_file_series(JsonWriter& json, const std::string& run, const VariableResult& variable) {
  const Slices& slices = variable.slices.value();
  json.field("name", variable.name);
  json.field("b", run);
  json.field("verdict", name_of(variable.judgement.verdict));
  json.field("first_differing_slice", slices.first_differing);
  json.field("first_failing_slice", slices.first_failing);
  json.key("slices").list([&] {
    for (std::size_t i = 0; i < slices.all.size(); ++i) {
      json.compact_object([&] {
        json.field("index", i);
        json.field("label", slices.labels[i]);
        const auto add = [&](std::string_view name, auto number) { json.field(name, number); };
        for_each_count(slices.all[i], add);
        for_each_measure(slices.all[i], add);
      });
    }
  });
}

void add_all_series(JsonWriter& json, const RunResult& run) {
  for (std::size_t i = 0; i < run.series.size(); ++i) {
    for (const VariableResult& variable : run.series[i].variables)
      json.object([&] { add_file_series(json, run.runs[i].path, variable); });
  }
}

void add_runs(JsonWriter& json, const RunResult& run) {
  json.key("runs").list([&] {
    for (const Run& other : run.runs) {
      json.compact_object([&] {
        json.field("path", other.path);
        json.field("verdict", name_of(other.verdict));
      });
    }
  });
  json.field("groups", groups_of(run));
}

void add_stats(JsonWriter& json, const VariableStats& variable) {
  if (!variable.file.empty()) json.field("file", variable.file);
  json.field("name", variable.name);
  if (!variable.error.empty()) return json.field("error", variable.error);
  add_description(json, variable.dtype, variable.shape);
  if (variable.step > 0) json.field("step", variable.step);
  if (variable.dtype == DType::text) return;
  json.field("valid", variable.valid);
  json.field("min", variable.valid > 0 ? std::optional(variable.min) : std::nullopt);
  json.field("max", variable.valid > 0 ? std::optional(variable.max) : std::nullopt);
  json.field("norm", variable.norm);
}

}  // namespace

void json_report(const RunResult& run, const Style& /*style*/, const TextSink& out) {
  JsonWriter json(out);
  json.object([&] {
    json.field("version", kVersion);
    json.field("verdict", name_of(run.verdict));
    if (!run.error.empty()) json.field("reason", run.error);
    if (!run.policy.empty()) json.field("policy", run.policy);
    if (!run.noise.empty()) json.field("noise", run.noise);
    if (!run.warnings.empty()) json.field("warnings", run.warnings);
    if (run.files_left_out > 0) json.field("files_left_out", run.files_left_out);
    if (!run.truth.empty()) json.field("truth", run.truth);
    if (const std::optional<FileResult> layers =
            run.directories ? ordered_layers_of(run) : std::nullopt) {
      if (const std::optional<Jump> entry = error_entry(*layers); entry && layers->name.empty())
        json.field("enters", entry->layer->name);
    }
    if (run.runs.size() > 1) add_runs(json, run);
    if (!run.series.empty()) json.key("series").list([&] { add_all_series(json, run); });
    json.key("files").list([&] {
      for (const FileResult& file : run.files) json.object([&] { add_file(json, file); });
    });
  });
  out(json.take());
}

std::string stats_json(const std::vector<VariableStats>& variables, const Style& /*style*/) {
  JsonWriter json;
  json.object([&] {
    json.field("version", kVersion);
    json.key("variables").list([&] {
      for (const VariableStats& variable : variables)
        json.object([&] { add_stats(json, variable); });
    });
  });
  return json.take();
}

}  // namespace repdiff
