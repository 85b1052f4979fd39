#include "formats/raw/layout.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "formats/raw/raw.h"
#include "model/text.h"

namespace repdiff {

RecordLayout parse_layout(std::string_view text) {
  const Error malformed(fmt::format(
      "a layout needs [RECORDS=][NAME:]TYPE[SHAPE],... with at most one part of no fixed size, "
      "such as 'record1=n:i32,title:char[80],f64[*]'; not \"{}\"",
      text));
  RecordLayout layout{std::string(text)};
  const std::size_t equals = text.find('=');
  if (equals != text.npos) layout.records = text.substr(0, equals);
  bool has_open_part = false;
  for (const std::string_view item : split(text.substr(equals + 1), ',')) {
    const std::size_t colon = item.find(':');
    const std::size_t bracket = std::min(item.find('['), item.size());
    if (colon != item.npos && colon > bracket) throw malformed;
    const std::string_view name = item.substr(colon + 1, bracket - colon - 1);
    const std::string_view lengths = item.substr(bracket);
    const std::optional<Element> type =
        name == "char" ? Element{Element::Kind::characters} : raw_type_named(name);
    std::optional<Shape> shape = Shape();
    if (lengths == "[*]") {
      if (std::exchange(has_open_part, true)) throw malformed;
      shape.reset();
    } else if (lengths.ends_with(']')) {
      shape = shape_from(lengths.substr(1, lengths.size() - 2));
      if (!shape) throw malformed;
    } else if (!lengths.empty()) {
      throw malformed;
    }
    if (!type) throw malformed;
    layout.parts.push_back({colon == item.npos ? std::to_string(layout.parts.size() + 1)
                                               : std::string(item.substr(0, colon)),
                            *type, shape});
  }
  if (!has_open_part && !text.ends_with(']')) layout.parts.back().shape.reset();
  return layout;
}

const RecordLayout* layout_for(const std::vector<RecordLayout>& layouts,
                               const std::string& record) {
  const auto found = std::ranges::find_if(layouts, [&](const RecordLayout& layout) {
    return ::fnmatch(layout.records.c_str(), record.c_str(), 0) == 0;
  });
  return found == layouts.end() ? nullptr : &*found;
}

std::vector<Variable> lay_out(const std::string& record, const RecordLayout& layout,
                              const Rows& rows, const ReadBytes& read) {
  const auto misfit = [&] {
    return Error(fmt::format("the layout '{}' does not fit the {} of {}", layout.text,
                             count_text(rows.size, "byte"), record));
  };
  std::uint64_t rest = rows.size;
  for (const RecordLayout::Part& part : layout.parts) {
    const std::uint64_t count = part.shape ? element_count(*part.shape) : 0;
    if (count > rest / part.type.size) throw misfit();
    rest -= count * part.type.size;
  }
  std::vector<Variable> variables;
  std::uint64_t at = 0;
  for (const RecordLayout::Part& part : layout.parts) {
    StoredArray array{part.type, part.shape.value_or(Shape{rest / part.type.size}),
                      rows.offset + at};
    at += element_count(array.shape) * part.type.size;
    if (part.type.kind == Element::Kind::characters && !array.shape.empty()) {
      array.element.size = array.shape.back();
      array.shape.pop_back();
    }
    if (rows.count > 1) {
      array.strides = dense_strides(array.shape, array.element.size);
      array.strides.insert(array.strides.begin(), rows.stride);
      array.shape.insert(array.shape.begin(), rows.count);
    }
    const bool is_alone = layout.parts.size() == 1;
    variables.push_back(variable_for(is_alone ? record : record + "." + part.name, std::move(array),
                                     [read] { return read; }));
    if (!is_alone) variables.back().owner = record;
  }
  if (at != rows.size) throw misfit();
  require_unique_names(variables);
  return variables;
}

}  // namespace repdiff
