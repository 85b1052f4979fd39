#include "mpi/wire.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "model/diagnosis.h"

// A structured binding must name every member, so a new one cannot be forgotten here.
#define REPDIFF_SEND(Type, ...)                   \
  template <class Archive>                        \
  void serialize(Archive& archive, Type& whole) { \
    auto& [__VA_ARGS__] = whole;                  \
    archive(__VA_ARGS__);                         \
  }

// NOLINTBEGIN(bugprone-macro-parentheses)
namespace repdiff {

template <class Archive>
void serialize(Archive& archive, ExactSum& sum) {
  static_assert(std::is_trivially_copyable_v<ExactSum>);
  archive(cereal::binary_data(&sum, sizeof sum));
}

template <class Archive>
void serialize(Archive& archive, ExponentCounts& counts) {
  std::apply(archive, counts.parts());
}

REPDIFF_SEND(Sample, number, masked, plain_type, stored)
REPDIFF_SEND(Argmax, key, position, a, b)
REPDIFF_SEND(Summary, count, compared, differing, mismatched, non_finite, same_bits, min_diff,
             max_diff, max_distance, histogram, sums, argmaxes, beyond, significant,
             significant_exponents, over_limit, tail, is_whole, least_a, greatest_a)

REPDIFF_SEND(Tolerance, atol, rtol, ulps, norm_tol, exact, fail_on_nan)
REPDIFF_SEND(Value, dtype, masked, number, exact)
REPDIFF_SEND(Place, position, a, b)
REPDIFF_SEND(Statistics, count, compared, differing, mismatched, failing, excused, has_fill_value,
             min_diff, max_diff, mean_diff, rms_diff, norm_diff, norm_sum, rel_diff, max_rel,
             max_ulp, ulp_histogram, worst)
REPDIFF_SEND(Judgement, verdict, statistics, reason, evidence, would_pass)

REPDIFF_SEND(Interval, least, greatest)
REPDIFF_SEND(Maxima, magnitude, diff)
REPDIFF_SEND(Profile, axis, start, end, width, bins)
REPDIFF_SEND(Extent, values, step, dtype, arithmetic, role, profiles, is_estimated)
REPDIFF_SEND(LevelLimit, axis, first, last, atol)
REPDIFF_SEND(Bounds, at, atol, norm_tol, tested, members, reference, levels, is_residual, catches,
             max_rel)
REPDIFF_SEND(LearntRule, file, variable, envelope, keeps_default)
REPDIFF_SEND(LearntExclusions, file, variables, lines)
REPDIFF_SEND(Learnt, rules, exclusions)
REPDIFF_SEND(BoundCheck, slice, bounds, rel_diff, margin, has_other_reference)

template <class Archive>
void serialize(Archive& archive, Slice& slice) {
  static_assert(sizeof slice == sizeof(Statistics) + sizeof slice.extent + alignof(Slice));
  archive(static_cast<Statistics&>(slice), slice.extent, slice.fails);
}
REPDIFF_SEND(Slices, dimension, all, labels, first_differing, first_failing, start)
REPDIFF_SEND(DifferenceMap, plane, position, cell_size, rows, columns, greatest, cells)
REPDIFF_SEND(Truth, a, b, closer)
REPDIFF_SEND(Advice, file, variable, as_options, limit, ignore_lines, excludes)
REPDIFF_SEND(Diagnosis, symptom, text, is_gross, is_in_doubt, advice)
REPDIFF_SEND(VariableResult, name, presence, is_ordered, dtype, step, dtype_b, step_b, shape, start,
             dimensions, measured, judgement, policy_rule, location, exclusion, slices, extent,
             is_timing, unseen_error, diagnosis, bound_checks, broadcast, first_difference, truth,
             map)
REPDIFF_SEND(LeftOut, variables, lines, bytes, values)
REPDIFF_SEND(FileResult, name, presence, a, b, run, among_runs, same_as, is_unnamed, is_text,
             verdict, reason, explains_unmatched, notes, left_out, varying_lines, variables)

REPDIFF_SEND(Stop, at, error)
REPDIFF_SEND(SliceParts, finished, unfinished)
REPDIFF_SEND(Measured, summary, first_difference, slices, profiles)
REPDIFF_SEND(TileResults, measured, slices)
REPDIFF_SEND(SeriesTotal, pair, a_to_truth, b_to_truth)
REPDIFF_SEND(VariableResults, variables, is_judged, totals)
REPDIFF_SEND(FileResults, files, usage)

}  // namespace repdiff
// NOLINTEND(bugprone-macro-parentheses)

namespace repdiff::mpi {

std::string to_bytes(const Packet& packet) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive archive(stream);
  archive(packet.history, packet.payload);
  return std::move(stream).str();
}

Packet from_bytes(std::string bytes) {
  std::istringstream stream(std::move(bytes));
  cereal::BinaryInputArchive archive(stream);
  Packet packet;
  archive(packet.history, packet.payload);
  return packet;
}

}  // namespace repdiff::mpi
