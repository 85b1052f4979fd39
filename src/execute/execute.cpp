#include "execute/execute.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <mutex>

#include "execute/communicator.h"
#include "execute/measure.h"
#include "execute/sketch.h"

namespace repdiff {
namespace {

Load load_of(const Job& job, std::size_t processes) {
  // Opening a variable costs about as much as reading this many bytes.
  constexpr std::uint64_t kOverhead = 1 << 16;
  constexpr double kBytesPerNanosecond = 4;
  constexpr double kHeaviest = 0x1p44;
  Load load;
  for (const Check& check : job) {
    if (!check.is_measurable()) continue;
    for (const Variable* array : {check.match->a, check.match->b}) {
      const std::uint64_t count = element_count(array->shape);
      const double each = static_cast<double>(size_of(array->encoding.type)) +
                          kBytesPerNanosecond * array->decode_cost;
      load.weight += kOverhead + static_cast<std::uint64_t>(
                                     std::min(static_cast<double>(count) * each, kHeaviest));
      if (element_count(array->chunk_shape) > count / std::min<std::size_t>(processes, 4))
        load.divisible = false;
    }
  }
  return load;
}

void add_to(SeriesTotal& total, const Summary& pair, const Summary* a_to_truth,
            const Summary* b_to_truth) {
  total.pair.merge(pair);
  if (a_to_truth != nullptr) total.a_to_truth.merge(*a_to_truth);
  if (b_to_truth != nullptr) total.b_to_truth.merge(*b_to_truth);
}

class Executor {
 public:
  Executor(const Plan& plan, const Judges& judges, const Resources& resources)
      : plan_(plan), judges_(judges), resources_(resources) {
    results_.variables.resize(plan.result_count());
    results_.is_judged.resize(plan.result_count());
  }

  VariableResults run(Communicator* communicator) {
    std::vector<Load> loads(plan_.job_count());
    for (std::size_t i = 0; communicator != nullptr && i < loads.size(); ++i)
      loads[i] = load_of(plan_.job(i), communicator->size());
    distribute(
        communicator, loads, [&](std::size_t i) { run_job(plan_.job(i), communicator); },
        [&](std::span<const std::size_t> batch) {
          tbb::parallel_for(std::size_t{0}, batch.size(),
                            [&](std::size_t i) { run_job(plan_.job(batch[i]), nullptr); });
        });
    merge_at_root(communicator, results_, [&](VariableResults& other) {
      for (std::size_t i = 0; i < results_.variables.size(); ++i) {
        if (other.is_judged.at(i) != 0) results_.variables[i] = std::move(other.variables.at(i));
      }
      for (const auto& [series, total] : other.totals)
        add_to(results_.totals[series], total.pair, &total.a_to_truth, &total.b_to_truth);
    });
    return std::move(results_);
  }

 private:
  void run_job(const Job& job, Communicator* communicator) {
    std::vector<const Check*> to_read;
    for (const Check& check : job) {
      if (!check.is_measurable()) {
        deliver(check, {}, communicator);
      } else if (check.is_sketched()) {
        deliver(check, sketches_of(check, communicator), communicator);
      } else if (!check.needs_values &&
                 have_equal_bytes(check.a(), check.b(), resources_, communicator)) {
        if (resources_.progress != nullptr)
          resources_.progress->elements.done += element_count(check.match->a->shape);
        deliver(check, {.has_equal_bytes = true}, communicator);
      } else {
        to_read.push_back(&check);
      }
    }
    if (!to_read.empty()) read(to_read, communicator);
  }

  Measurement sketches_of(const Check& check, Communicator* communicator) const try {
    return {.sketch_a = sketch_of(check.a(), resources_, communicator),
            .sketch_b = sketch_of(check.b(), resources_, communicator)};
  } catch (const std::exception& error) {
    return {.error = error.what()};
  }

  void read(std::span<const Check* const> checks, Communicator* communicator) {
    std::vector<Measured> measured;
    try {
      measured = measure_together(checks, communicator);
    } catch (const std::exception& error) {
      if (checks.size() == 1)
        return deliver(*checks.front(), {.error = error.what()}, communicator);
      // One damaged run must not cost the others their results.
      for (std::size_t i = 0; i < checks.size(); ++i) read(checks.subspan(i, 1), communicator);
      return;
    }
    for (std::size_t i = 0; i < checks.size(); ++i) {
      Measurement measurement{&measured[i]};
      if (measured.size() > checks.size()) {
        measurement.a_to_truth = &measured[checks.size()].summary;
        measurement.b_to_truth = &measured[checks.size() + 1 + i].summary;
      }
      deliver(*checks[i], measurement, communicator);
    }
  }

  // A against each B and then, if there is a truth, A and each B against that.
  std::vector<Measured> measure_together(std::span<const Check* const> checks,
                                         Communicator* communicator) const {
    const Check& first = *checks.front();
    std::vector<Operand> operands = {first.a()};
    std::vector<Probe> probes;
    for (const Check* check : checks) {
      const auto finish_slice = [this, check](const Summary& slice) {
        return judges_.slice(check->rule, slice);
      };
      probes.push_back({0, operands.size(), check->rule.config, finish_slice,
                        check->resolved.envelope, check->match->is_broadcast,
                        check->needs_profiles});
      operands.push_back(check->b());
    }
    if (const Variable* truth = first.match->truth) {
      for (std::size_t side = 0; side < operands.size(); ++side) {
        const Variable& own = operands[side].variable;
        probes.push_back({side, operands.size(),
                          numbers_only({own.dtype, own.step}, {truth->dtype, truth->step})});
      }
      operands.push_back(first.truth());
    }
    return measure(operands, probes, resources_, first.axis, communicator);
  }

  void deliver(const Check& check, const Measurement& measurement,
               const Communicator* communicator) {
    if (!is_root(communicator)) return;
    results_.variables[check.number] = judges_.variable(check, measurement);
    results_.is_judged[check.number] = 1;
    if (!check.series || measurement.values == nullptr) return;
    const std::lock_guard lock(mutex_);
    add_to(results_.totals[*check.series], measurement.values->summary, measurement.a_to_truth,
           measurement.b_to_truth);
  }

  const Plan& plan_;
  const Judges& judges_;
  const Resources& resources_;
  std::mutex mutex_;
  VariableResults results_;
};

}  // namespace

std::optional<VariableResults> execute(const Plan& plan, const Judges& judges,
                                       const Resources& resources, Communicator* communicator) {
  VariableResults results = Executor(plan, judges, resources).run(communicator);
  return is_root(communicator) ? std::optional(std::move(results)) : std::nullopt;
}

}  // namespace repdiff
