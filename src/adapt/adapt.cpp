#include "adapt/adapt.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "adapt/columns.h"
#include "adapt/fields/split.h"
#include "adapt/match.h"
#include "array/reader.h"
#include "judge/text/words.h"

namespace repdiff {
namespace {

bool has_fields(const Opened& file) { return file.input && holds_fields(file.input->dataset()); }

bool has_named_arrays(const Opened& file) {
  return file.input && !file.input->dataset().is_unnamed && !has_fields(file) &&
         !file.input->dataset().is_textual();
}

bool is_matrix_for(const Opened& array, const Opened& table) {
  return array.input && table.input &&
         fits_table(*array.input, table_shape(table.input->dataset()));
}

// That of the variable which an unnamed array pairs with, if that is clear.
std::optional<Shape> shape_for_unnamed(const Opened& file, const Selection& selection) {
  if (!file.input || file.input->is_untyped()) return std::nullopt;
  const Dataset& dataset = file.input->dataset();
  const auto chosen = candidates_for_unnamed(dataset, dataset.is_unnamed ? Selection() : selection);
  if (chosen.size() != 1 || !chosen.front()->error.empty()) return std::nullopt;
  return chosen.front()->shape;
}

std::optional<Shape> own_shape(const Opened& file, const Selection& selection) {
  return file.input && file.input->lacks_shape() ? std::nullopt
                                                 : shape_for_unnamed(file, selection);
}

// The same for all the others beside which A looks the same.
std::string view_of(const Opened& a, const Party::Other& other, const Selection& selection) {
  if ((has_fields(a) && has_named_arrays(other)) || (has_named_arrays(a) && has_fields(other)) ||
      is_matrix_for(a, other) || is_matrix_for(other, a))
    return fmt::format("run {}", other.run);
  if (!a.input || !a.input->lacks_shape()) return {};
  const std::optional<Shape> shape = own_shape(other, selection);
  return shape ? shape_text(*shape) : "";
}

void meet_fields(Party& party, const Settings& settings) {
  Opened& a = party.a;
  Opened& b = party.others.front();
  Opened& truth = party.truth;
  Opened& fields = has_fields(a) ? a : b;
  if (!has_fields(fields)) {
    if (!has_named_arrays(a) || !has_fields(truth)) return;
    return truth.change(
        [&](Input& own) { join_into_arrays(own.dataset(), a.input->dataset(), settings); });
  }
  if (has_named_arrays(truth) && (has_fields(a) || has_named_arrays(a))) {
    // What the truth lacks or spells otherwise must leave no mark on the fields.
    Dataset copy = fields.input.value().dataset();
    truth.change([&](Input& own) { cut_into_planes(own.dataset(), copy, settings); });
  }
  if (Opened& arrays = has_fields(a) ? b : a; has_named_arrays(arrays)) {
    arrays.change(
        [&](Input& own) { cut_into_planes(own.dataset(), fields.input->dataset(), settings); });
  }
}

void meet_table(Party& party, const Selection& selection) {
  Opened& b = party.others.front();
  Opened& table = is_matrix_for(party.a, b) ? b : party.a;
  const auto cut = [&](Input& own) { cut_into_columns(own, table.input->dataset()); };
  if (is_matrix_for(party.truth, table)) party.truth.change(cut);
  Opened& array = &table == &b ? party.a : b;
  if (!is_matrix_for(array, table)) {
    if (is_matrix_for(party.a, party.truth))
      party.truth.change([](Input& own) { join_columns(own.dataset()); });
    return;
  }
  array.change(cut);
  Dataset& text = table.input.value().dataset();
  try {
    check_words_beside_array(table.name, text, selection);
    std::erase_if(text.variables, is_words);
  } catch (const Error& error) {
    table = {table.name, std::nullopt, error.what()};
  }
}

void settle_shapes(Party& party, const Settings& settings) {
  if (!party.a.input) return;
  Input& a = *party.a.input;
  if (a.lacks_shape()) {
    std::optional<Shape> shape = own_shape(party.others.front(), settings.selection);
    if (!shape) shape = own_shape(party.truth, settings.selection);
    if (shape && shape != shape_for_unnamed(party.a, settings.selection)) a.suggest_shape(*shape);
    if (shape && settings.broadcast && shape->size() > 1)
      a.suggest_shape({shape->begin() + 1, shape->end()});
  }
  const auto follow_a = [&](Input& other) {
    const std::optional<Shape> shape =
        other.lacks_shape() ? shape_for_unnamed(party.a, settings.selection) : std::nullopt;
    if (!shape) return;
    const std::uint64_t count = element_count(other.dataset().variables.front().shape);
    Shape suggestion = *shape;
    if (const std::uint64_t each = element_count(*shape);
        settings.broadcast && each > 0 && count > each) {
      if (suggestion == Shape{1}) suggestion.clear();
      suggestion.insert(suggestion.begin(), count / each);
    }
    other.suggest_shape(suggestion);
  };
  for (Opened& other : party.others) other.change(follow_a);
  party.truth.change(follow_a);
}

void adapt(Party& party, const Settings& settings) {
  meet_fields(party, settings);
  meet_table(party, settings.selection);
  const auto rename = [&](Input& own) {
    if (!settings.renamings.empty() && !own.dataset().is_unnamed)
      rename_variables(own.dataset(), settings.renamings);
  };
  party.a.change(rename);
  for (Opened& other : party.others) other.change(rename);
  party.truth.change(rename);
  settle_shapes(party, settings);
}

void read_beside(Opened& a, Opened& other) {
  if (!a.input) return;
  other.change([&](Input& own) {
    own.read_like(*a.input);
    own.check_beside(*a.input);
  });
  if (other.input) a.change([&](const Input& own) { own.check_beside(*other.input); });
}

}  // namespace

void Opened::attempt(const std::function<void()>& action) {
  try {
    naming_file(name, action);
  } catch (const Error& error) {
    failure = error.what();
    input.reset();
  }
}

void Opened::change(const std::function<void(Input&)>& action) {
  if (input) attempt([&] { action(*input); });
}

std::string Party::failure_with(const Other& other) const {
  std::vector<std::string_view> failures;
  for (const std::string* failure : {&a.failure, &other.failure, &truth.failure}) {
    if (!failure->empty() && std::ranges::count(failures, *failure) == 0)
      failures.push_back(*failure);
  }
  return fmt::format("{}", fmt::join(failures, "; and "));
}

std::vector<Party> form_parties(Party all, const Settings& settings) {
  for (Opened& other : all.others) read_beside(all.a, other);
  read_beside(all.a, all.truth);

  std::vector<Party> parties;
  std::map<std::string, std::size_t> by_view;
  for (Party::Other& other : all.others) {
    const std::size_t number =
        by_view.emplace(view_of(all.a, other, settings.selection), parties.size()).first->second;
    parties.resize(by_view.size());
    parties[number].others.push_back(std::move(other));
  }
  for (Party& party : std::span(parties).subspan(1)) {
    party.a = all.a;
    party.truth = all.truth;
  }
  parties.front().a = std::move(all.a);
  parties.front().truth = std::move(all.truth);
  for (Party& party : parties) adapt(party, settings);
  return parties;
}

}  // namespace repdiff
