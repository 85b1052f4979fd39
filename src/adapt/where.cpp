#include <algorithm>
#include <cmath>

#include "adapt/adapters.h"
#include "array/decode_block.h"
#include "array/mask.h"
#include "array/transpose.h"

namespace repdiff {
namespace {

bool leaves_anything(const Operand& mask) {
  constexpr std::uint64_t kAtOnce = 1 << 22;
  const Box all = Box::whole(mask.variable.shape);
  Reader reader(mask);
  std::vector<double> values;
  for (std::uint64_t done = 0; done < element_count(all.count);) {
    const Box part = next_part(all, done, kAtOnce);
    reader.load(part);
    for (const std::uint64_t end = done + element_count(part.count); done < end;
         done += values.size()) {
      values.resize(std::min<std::uint64_t>(end - done, Cursor::kMaxBlock));
      decode_block(mask.variable.encoding, reader.next(values.size()), std::span(values));
      if (std::ranges::any_of(values, [](double value) { return std::abs(value) > 0; }))
        return true;
    }
  }
  return false;
}

// Without the axes that have length 1 in its file, such as a single time.
LazyArray squeezed(const Match& mask) {
  Shape shape;
  std::vector<std::string> dimensions;
  for (std::size_t axis = 0; axis < mask.a->shape.size(); ++axis) {
    if (mask.source->shape[axis] == 1) continue;
    shape.push_back(mask.a->shape[axis]);
    if (!mask.a->dimensions.empty()) dimensions.push_back(mask.a->dimensions[axis]);
  }
  LazyArray view = with_unit_axes(*mask.a, shape);
  view.dimensions = std::move(dimensions);
  return view;
}

// The variable's axis for each of the mask's: by name, or else its last ones, as in NumPy.
std::optional<Axes> axes_under(const LazyArray& mask, const Variable& variable) {
  const std::size_t rank = mask.shape.size();
  if (variable.shape.size() < rank) return std::nullopt;
  std::vector<std::string> names = variable.dimensions;
  Axes axes;
  for (std::size_t i = 0; i < rank; ++i) {
    std::size_t axis = variable.shape.size() - rank + i;
    if (!mask.dimensions.empty() && !mask.dimensions[i].empty() && !names.empty()) {
      axis = std::ranges::find(names, mask.dimensions[i]) - names.begin();
      if (axis == names.size()) return std::nullopt;
      names[axis].clear();
    }
    if (variable.shape[axis] != mask.shape[i] || std::ranges::count(axes, axis) > 0)
      return std::nullopt;
    axes.push_back(axis);
  }
  return axes;
}

// Adds the names of the variables that it masks.
void mask_piece(Pair& pair, const Match& found, std::vector<std::string>& masked) {
  const LazyArray mask = squeezed(found);
  for (Match& match : pair.matches) {
    if (!match.is_readable() || match.source == found.source || !is_result(*match.a) ||
        !is_result(*match.b) || match.a->origin.piece != found.a->origin.piece)
      continue;
    // Elsewhere in the file, one length may agree by chance.
    if (mask.shape.size() < 2 && !lies_beside(*found.source, *match.source)) continue;
    const std::optional<Axes> axes = axes_under(mask, *match.a);
    if (!axes) continue;
    masked.push_back(match.named->name);
    match.mask_start = found.start;
    try {
      for (const Variable** side : {&match.a, &match.b, &match.truth}) {
        if (*side != nullptr && (*side)->error.empty() && (*side)->shape == match.a->shape)
          *side = pair.keep((*side)->with(where(**side, mask, *axes)));
      }
    } catch (const Error& error) {
      match.error = fmt::format("{}: --where fails, since {}", pair.a->label, error.what());
    }
  }
}

}  // namespace

void apply_mask(Pair& pair, const Scope& scope) {
  const std::string& name = scope.settings.where;
  if (name.empty()) return;
  const std::string& label = pair.a->label;
  const bool is_required = !any_matches(scope.settings.selection.exclude, name);
  std::vector<Match> masks;
  for (const std::string& piece : pieces_with(pair, name)) {
    const Match found = auxiliary_variable(pair, name, piece, scope, is_required);
    if (found.a == nullptr) continue;
    if (found.a->dtype == DType::text)
      throw Error(fmt::format("{}: --where needs numbers, but {} is text", label, name));
    masks.push_back(found);
  }
  // One piece of a mesh may well be all land.
  const auto leaves_values = [&](const Match& mask) { return leaves_anything({label, *mask.a}); };
  if (!masks.empty() && std::ranges::none_of(masks, leaves_values))
    throw Error(
        fmt::format("{}: --where leaves nothing to compare, since {} is zero or masked everywhere",
                    label, name));
  std::vector<std::string> masked;
  for (const Match& mask : masks) mask_piece(pair, mask, masked);
  if (masked.empty()) return;
  scope.usage.note_where();
  pair.notes.push_back(fmt::format("--where {} masks {}", name, list_text(masked, 10)));
}

}  // namespace repdiff
