#include "options/rename.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "model/error.h"

namespace repdiff {
namespace {

// Takes the text up to the next `*` off `pattern`, and that `*` too.
std::string_view take_literal(std::string_view& pattern) {
  const std::string_view literal = pattern.substr(0, pattern.find('*'));
  pattern.remove_prefix(std::min(literal.size() + 1, pattern.size()));
  return literal;
}

// Each `*` but the last takes as little as it can.
std::optional<std::string> applied(const Renaming& renaming, std::string_view name) {
  std::string_view from = renaming.from;
  std::string_view to = renaming.to;
  const std::string_view head = take_literal(from);
  if (!name.starts_with(head)) return std::nullopt;
  name.remove_prefix(head.size());
  std::string result(take_literal(to));
  for (auto stars = std::ranges::count(renaming.from, '*'); stars > 0; --stars) {
    const std::string_view literal = take_literal(from);
    const std::size_t at = stars > 1 ? name.find(literal) : name.rfind(literal);
    if (at == std::string_view::npos) return std::nullopt;
    result.append(name.substr(0, at)).append(take_literal(to));
    name.remove_prefix(at + literal.size());
  }
  return name.empty() ? std::optional(result) : std::nullopt;
}

}  // namespace

Renaming parse_renaming(std::string_view text) {
  const std::size_t split = text.rfind('=');
  const std::string_view from = text.substr(0, split);
  const std::string_view to = split == std::string_view::npos ? "" : text.substr(split + 1);
  if (from.empty() || to.empty() || std::ranges::count(from, '*') != std::ranges::count(to, '*')) {
    throw Error(
        fmt::format("a renaming needs FROM=TO, with as many * in TO as in FROM, such as "
                    "'module.*=*'; not \"{}\"",
                    text));
  }
  return {std::string(from), std::string(to)};
}

std::string renamed(const std::vector<Renaming>& renamings, std::string name) {
  for (const Renaming& renaming : renamings) {
    if (std::optional<std::string> result = applied(renaming, name)) name = std::move(*result);
  }
  return name;
}

Error name_clash(std::string_view one, std::string_view other, std::string_view new_name) {
  return Error(fmt::format("--rename turns both {} and {} into {}", one, other, new_name));
}

}  // namespace repdiff
