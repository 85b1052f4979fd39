#include "compare/inputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "compare/match/match.h"
#include "compare/planes/recast.h"
#include "compare/tiles/reader.h"
#include "model/text.h"

namespace repdiff {
namespace {

void attempt(Opened& file, const std::string& name, const std::function<void()>& action) {
  try {
    naming_file(name, action);
  } catch (const Error& error) {
    file.failure = error.what();
    file.input.reset();
  }
}

void rename(Input& input, const Settings& settings) {
  if (!settings.renamings.empty() && !input.contents().bare)
    rename_variables(input.contents(), settings.renamings);
}

bool is_printed(const Contents& contents) {
  return !contents.variables.empty() && contents.variables.front().open_printed;
}

// That of the variable which a bare array pairs with, if that is clear.
std::optional<Shape> shape_for_bare(const Opened& file, const Selection& selection) {
  if (!file.input || file.input->is_untyped()) return std::nullopt;
  const Contents& contents = file.input->contents();
  const auto chosen = candidates_for_bare(contents, contents.bare ? Selection() : selection);
  if (chosen.size() != 1 || !chosen.front()->error.empty()) return std::nullopt;
  return chosen.front()->shape;
}

}  // namespace

Inputs::Inputs(const FileSet& names, const Scope& scope, Team* team) : names_{names.a} {
  names_.insert(names_.end(), names.others.begin(), names.others.end());
  names_.push_back(names.truth);
  all_.resize(names_.size());
  // All at once, since listing can take as long as comparing.
  tbb::parallel_for(std::size_t{0}, names_.size() - (names.truth.empty() ? 1 : 0),
                    [&](std::size_t i) { attempt(all_[i], names_[i], [&] { open(i, scope); }); });
  for (std::size_t i = 1; all_.front().input && i < all_.size(); ++i) {
    if (!all_[i].input) continue;
    attempt(all_[i], names_[i], [&] { all_[i].input->read_like(*all_.front().input); });
  }
  meet_fields(scope.settings);
  for (std::size_t i = 0; i < all_.size(); ++i) {
    if (all_[i].input) attempt(all_[i], names_[i], [&] { rename(*all_[i].input, scope.settings); });
  }
  for (std::size_t i = 1; i < all_.size(); ++i) {
    check_beside(i, 0);
    check_beside(0, i);
  }
  settle_shapes(scope.settings);
  check_seen_alike(team);
}

void Inputs::open(std::size_t index, const Scope& scope) {
  const Settings& settings = scope.settings;
  if (const auto known = settings.unreadable.find(names_[index]);
      known != settings.unreadable.end())
    throw Error(known->second);
  ReadOptions options = settings.reading;
  const bool is_truth = index + 1 == names_.size();
  if (is_truth) {
    options.raw.type = settings.truth_type;
    options.keeps_digits = true;
  } else if (index > 0 && settings.broadcast) {
    options.raw.shape.reset();
  }
  all_[index].input.emplace(names_[index], options, scope.in_directory);
}

void Inputs::meet_fields(const Settings& settings) {
  std::vector<Contents*> of_fields;
  std::vector<std::size_t> of_arrays;
  for (std::size_t i = 0; i < all_.size(); ++i) {
    std::optional<Input>& input = all_[i].input;
    if (!input || input->contents().bare || is_printed(input->contents())) continue;
    if (holds_fields(input->contents())) {
      of_fields.push_back(&input->contents());
    } else {
      of_arrays.push_back(i);
    }
  }
  std::optional<Input>& a = all_.front().input;
  if (!a || of_fields.empty() || of_arrays.empty()) return;
  const Fields fields(of_fields, holds_fields(a->contents()), settings);
  Schedule schedule;
  for (const std::size_t i : of_arrays) {
    attempt(all_[i], names_[i], [&] {
      Contents& contents = all_[i].input.value().contents();
      schedule.merge(recast_as_fields(contents, fields, settings));
      // The two kinds of file have none in common, and each would earn a note.
      contents.provenance = of_fields.front()->provenance;
    });
  }
  if (a) follow(schedule, a->contents());
}

void Inputs::check_beside(std::size_t index, std::size_t other) {
  const std::optional<Input>& own = all_[index].input;
  const std::optional<Input>& beside = all_[other].input;
  if (own && beside) attempt(all_[index], names_[index], [&] { own->check_beside(*beside); });
}

void Inputs::settle_shapes(const Settings& settings) {
  std::optional<Input>& a = all_.front().input;
  const auto is_bare = [](const Opened& file) { return file.input && file.input->contents().bare; };
  if (!a || std::ranges::none_of(all_, is_bare)) return;
  for (std::size_t i = 1; i + 1 < all_.size(); ++i) {
    std::optional<Shape> shape = shape_for_bare(all_[i], settings.selection);
    if (!shape || shape == shape_for_bare(all_.front(), settings.selection)) continue;
    a->suggest_shape(*shape);
    if (!settings.broadcast || shape->size() < 2) continue;
    shape->erase(shape->begin());
    a->suggest_shape(*shape);
  }
  const std::optional<Shape> shape = shape_for_bare(all_.front(), settings.selection);
  for (std::size_t i = 1; shape && i < all_.size(); ++i) {
    if (!is_bare(all_[i])) continue;
    Input& other = *all_[i].input;
    const std::uint64_t count = element_count(other.contents().variables.front().shape);
    Shape suggestion = *shape;
    if (const std::uint64_t each = element_count(*shape);
        settings.broadcast && each > 0 && count > each) {
      if (suggestion == Shape{1}) suggestion.clear();
      suggestion.insert(suggestion.begin(), count / each);
    }
    other.suggest_shape(suggestion);
  }
}

void Inputs::check_seen_alike(Team* team) const {
  if (team == nullptr) return;
  std::vector<std::string> views;
  for (const Opened& file : all_) {
    if (!file.failure.empty()) views.push_back(file.failure);
    if (!file.input) continue;
    views.push_back(fmt::format("{}: {} and {}", file.input->file().name(),
                                count_text(file.input->file().size(), "byte"),
                                count_text(file.input->contents().variables.size(), "variable")));
  }
  check_agreement(team, fmt::format("{}", fmt::join(views, "; ")));
}

void Inputs::close(Team* team) {
  for (std::size_t i = 0; i < all_.size(); ++i) {
    std::optional<Input>& input = all_[i].input;
    if (!input) continue;
    // A damaged file can crash its library even as it is closed.
    attempt(all_[i], names_[i], [&] {
      input->check_unchanged();
      input.reset();
    });
  }
  check_seen_alike(team);
}

std::string Inputs::failure_with(std::size_t index) const {
  std::vector<std::string_view> failures;
  for (const Opened* file : {&a(), &other(index), &truth()}) {
    if (!file->failure.empty() && std::ranges::count(failures, file->failure) == 0)
      failures.push_back(file->failure);
  }
  return fmt::format("{}", fmt::join(failures, "; and "));
}

}  // namespace repdiff
