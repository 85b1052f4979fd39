#include "engine/contest.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "judge/variable.h"

namespace repdiff {
namespace {

// The pairs that share a variable of A.
struct Bundle {
  std::vector<Pair> pairs;
  // For each pair: its number among all pairs, and that of its series' first.
  std::vector<std::pair<std::size_t, std::size_t>> numbers;
};

Load load_of(const Bundle& bundle, std::size_t processes) {
  // Opening a variable costs about as much as reading this many bytes.
  constexpr std::uint64_t kOverhead = 1 << 16;
  constexpr double kBytesPerNanosecond = 4;
  constexpr double kHeaviest = 0x1p44;
  Load load;
  for (const Pair& pair : bundle.pairs) {
    for (const Variable* variable : {pair.match.a, pair.match.b}) {
      if (variable == nullptr || !variable->error.empty()) continue;
      const std::uint64_t count = element_count(variable->shape);
      const double each = static_cast<double>(size_of(variable->encoding.type)) +
                          kBytesPerNanosecond * variable->decode_cost;
      load.weight += kOverhead + static_cast<std::uint64_t>(
                                     std::min(static_cast<double>(count) * each, kHeaviest));
      if (element_count(variable->chunk_shape) > count / std::min<std::size_t>(processes, 4))
        load.divisible = false;
    }
  }
  return load;
}

class Contest {
 public:
  Contest(const Input& a, std::span<const Contender> contenders, const TrueValues& truth,
          const Scope& scope)
      : a_(a), contenders_(contenders), truth_file_(truth.input), scope_(scope) {
    for (const Match& match : truth.matches) true_values_.emplace(match.a, match.b);
    std::unordered_map<const Variable*, std::size_t> bundle_of;
    std::size_t number = 0;
    for (const Contender& contender : contenders) {
      for (const Series& series : contender.series) {
        const std::size_t first = number;
        for (const Match& match : series.matches) {
          const auto [found, is_new] =
              bundle_of.emplace(match.a != nullptr ? match.a : match.b, bundles_.size());
          Bundle& bundle = is_new ? bundles_.emplace_back() : bundles_[found->second];
          Pair& pair =
              bundle.pairs.emplace_back(Pair{match, contender.input, !series.labels.empty()});
          if (pair.in_series) pair.place = {series.name, series.labels[number - first]};
          bundle.numbers.emplace_back(number++, first);
        }
      }
    }
    found_.results.resize(number);
    std::ranges::stable_sort(bundles_, {}, [](const Bundle& bundle) {
      const Match& match = bundle.pairs.front().match;
      return std::max(match.named->read_order, match.b != nullptr ? match.b->read_order : 0);
    });
  }

  std::vector<std::vector<VariableResult>> run(Communicator* communicator) {
    std::vector<Load> loads(bundles_.size());
    for (std::size_t i = 0; communicator != nullptr && i < loads.size(); ++i)
      loads[i] = load_of(bundles_[i], communicator->size());
    spread(
        communicator, loads, [&](std::size_t i) { compare(bundles_[i], communicator); },
        [&](std::span<const std::size_t> batch) {
          tbb::parallel_for(std::size_t{0}, batch.size(),
                            [&](std::size_t i) { compare(bundles_[batch[i]], nullptr); });
        });
    collect(communicator, found_, [&](VariableFindings& other) {
      for (std::size_t i = 0; i < found_.results.size(); ++i) {
        if (other.results.at(i)) found_.results[i] = std::move(other.results[i]);
      }
      for (const auto& [series, total] : other.totals) found_.totals[series].merge(total);
    });
    return is_root(communicator) ? sorted_out()
                                 : std::vector<std::vector<VariableResult>>(contenders_.size());
  }

 private:
  void compare(const Bundle& bundle, Communicator* communicator) {
    const Match& match = bundle.pairs.front().match;
    std::optional<Operand> truth;
    if (const auto found = true_values_.find(match.a); found != true_values_.end())
      truth.emplace(Operand{truth_file_->file().name(), *found->second});
    // An unnamed array goes by the other side's name, which may differ from run to run.
    const bool by_one_rule = std::ranges::all_of(bundle.pairs, [&](const Pair& pair) {
      return pair.match.named->name == match.named->name &&
             pair.place == bundle.pairs.front().place;
    });
    const std::size_t at_once = by_one_rule ? bundle.pairs.size() : 1;
    for (std::size_t from = 0; from < bundle.pairs.size(); from += at_once) {
      const Reference reference{
          a_, truth ? &*truth : nullptr,
          scope_.resolve(*bundle.pairs[from].match.named, bundle.pairs[from].place)};
      std::vector<Outcome> outcomes = compare_variable(
          reference, std::span(bundle.pairs).subspan(from, at_once), scope_.settings, communicator);
      for (std::size_t i = 0; is_root(communicator) && i < outcomes.size(); ++i) {
        const auto [number, series] = bundle.numbers[from + i];
        found_.results[number] = std::move(outcomes[i].result);
        if (!outcomes[i].summaries) continue;
        const std::lock_guard lock(mutex_);
        found_.totals[series].merge(*outcomes[i].summaries);
      }
    }
  }

  std::vector<std::vector<VariableResult>> sorted_out() {
    std::vector<std::vector<VariableResult>> all;
    std::size_t number = 0;
    for (const Contender& contender : contenders_) {
      std::vector<VariableResult>& results = all.emplace_back();
      results.reserve(contender.series.size());
      for (const Series& series : contender.series) {
        const std::size_t first = number;
        std::vector<VariableResult> fields;
        while (fields.size() < series.matches.size())
          fields.push_back(std::move(found_.results[number++].value()));
        const auto unread = std::ranges::find(fields, false, &VariableResult::measured);
        if (series.labels.empty() || unread != fields.end()) {
          results.push_back(std::move(series.labels.empty() ? fields.front() : *unread));
        } else {
          results.push_back(join_series(series, fields, found_.totals[first], scope_.settings.by));
        }
      }
    }
    return all;
  }

  const Input& a_;
  std::span<const Contender> contenders_;
  const Input* truth_file_;
  const Scope& scope_;
  std::unordered_map<const Variable*, const Variable*> true_values_;
  std::vector<Bundle> bundles_;
  std::mutex mutex_;
  VariableFindings found_;
};

}  // namespace

std::vector<std::vector<VariableResult>> compare_contenders(const Input& a,
                                                            std::span<const Contender> contenders,
                                                            const TrueValues& truth,
                                                            const Scope& scope,
                                                            Communicator* communicator) {
  return Contest(a, contenders, truth, scope).run(communicator);
}

}  // namespace repdiff
