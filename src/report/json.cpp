// Holds nothing about when, where or how the run was made, so that two runs give the same bytes.
#include <cmath>
#include <nlohmann/json.hpp>

#include "model/dtype.h"
#include "model/text.h"
#include "report/report.h"

namespace repdiff {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kVersion = 1;

Json number(double x) {
  if (std::isfinite(x)) return x;
  if (std::isnan(x)) return "nan";
  return x > 0 ? "inf" : "-inf";
}

Json value_json(const Value& value) {
  if (value.dtype == DType::text) return value.exact;
  if (is_integer(value.dtype) && !value.exact.empty()) return Json::parse(value.exact);
  return number(value.number);
}

Json place_json(const Place& place, const Shape& shape) {
  Json json = {{"index", unravel(place.position, shape)},
               {"a", value_json(place.a)},
               {"b", value_json(place.b)}};
  if (place.a.masked) json["a_masked"] = true;
  if (place.b.masked) json["b_masked"] = true;
  return json;
}

void add_description(Json& json, DType dtype, const Shape& shape) {
  json["dtype"] = name_of(dtype);
  json["shape"] = shape;
  json["count"] = element_count(shape);
}

void add_statistics(Json& json, const VariableResult& variable) {
  const Statistics& numbers = variable.judgement.statistics;
  if (variable.step > 0) json["step"] = number(variable.step);
  json["compared"] = numbers.compared;
  json["differing"] = numbers.differing;
  json["mismatched"] = numbers.mismatched;
  json["failing"] = numbers.failing;
  if (variable.dtype != DType::text) {
    json["excused"] = numbers.excused;
    json["min_diff"] = number(numbers.min_diff);
    json["max_diff"] = number(numbers.max_diff);
    json["mean_diff"] = number(numbers.mean_diff);
    json["rms_diff"] = number(numbers.rms_diff);
    json["norm_diff"] = number(numbers.norm_diff);
    json["norm_sum"] = number(numbers.norm_sum);
    json["rel_diff"] = number(numbers.rel_diff);
    json["max_rel"] = number(numbers.max_rel);
    json["max_ulp"] = numbers.max_ulp;
    json["ulp_histogram"] = numbers.ulp_histogram;
  }
  if (numbers.worst) json["worst"] = place_json(*numbers.worst, variable.shape);
}

Json limits_json(const Tolerance& tolerance) {
  Json json = Json::object();
  if (tolerance.atol) json["atol"] = number(*tolerance.atol);
  if (tolerance.rtol) json["rtol"] = number(*tolerance.rtol);
  if (tolerance.ulps) json["ulps"] = *tolerance.ulps;
  if (tolerance.norm_tol) json["norm_tol"] = number(*tolerance.norm_tol);
  return json;
}

Json variable_json(const VariableResult& variable) {
  const Judgement& judgement = variable.judgement;
  Json json = {{"name", variable.name}, {"verdict", name_of(judgement.verdict)}};
  if (!judgement.passed()) json["reason"] = judgement.reason;
  if (variable.dtype) add_description(json, *variable.dtype, variable.shape);
  if (variable.measured && judgement.verdict != Verdict::identical) add_statistics(json, variable);
  if (!judgement.would_pass.is_auto()) json["would_pass"] = limits_json(judgement.would_pass);
  return json;
}

std::string dumped(const Json& json) {
  return json.dump(1, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string json_report(const RunResult& run, const Style& /*style*/) {
  Json report = {
      {"version", kVersion}, {"verdict", name_of(run.verdict)}, {"files", Json::array()}};
  for (const FileResult& file : run.files) {
    Json json = {{"a", file.a}, {"b", file.b}, {"verdict", name_of(file.verdict)}};
    if (!file.reason.empty()) json["reason"] = file.reason;
    json["notes"] = file.notes;
    Json& variables = json["variables"] = Json::array();
    for (const VariableResult& variable : file.variables)
      variables.push_back(variable_json(variable));
    report["files"].push_back(std::move(json));
  }
  return dumped(report);
}

std::string stats_json(const std::vector<VariableStats>& variables, const Style& /*style*/) {
  Json report = {{"version", kVersion}, {"variables", Json::array()}};
  for (const VariableStats& variable : variables) {
    Json& json = report["variables"].emplace_back(Json{{"name", variable.name}});
    if (!variable.error.empty()) {
      json["error"] = variable.error;
      continue;
    }
    add_description(json, variable.dtype, variable.shape);
    if (variable.step > 0) json["step"] = number(variable.step);
    if (variable.dtype == DType::text) continue;
    json["valid"] = variable.valid;
    json["min"] = variable.valid > 0 ? number(variable.min) : Json();
    json["max"] = variable.valid > 0 ? number(variable.max) : Json();
    json["norm"] = number(variable.norm);
  }
  return dumped(report);
}

}  // namespace repdiff
