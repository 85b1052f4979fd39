// A legacy file is a list of sections, each a keyword, its arguments and its values.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "formats/vtk/mesh.h"
#include "model/numeral.h"

namespace repdiff::vtk {
namespace {

DType legacy_type(const std::string& name) {
  // clang-format off
  static const std::map<std::string, DType> kTypes = {
      {"float", DType::f32}, {"double", DType::f64}, {"bit", DType::u8},
      {"char", DType::i8}, {"signed_char", DType::i8}, {"unsigned_char", DType::u8},
      {"short", DType::i16}, {"unsigned_short", DType::u16},
      {"int", DType::i32}, {"unsigned_int", DType::u32}, {"vtkidtype", DType::i32},
      {"long", DType::i64}, {"unsigned_long", DType::u64},
      {"vtktypeint8", DType::i8}, {"vtktypeuint8", DType::u8},
      {"vtktypeint16", DType::i16}, {"vtktypeuint16", DType::u16},
      {"vtktypeint32", DType::i32}, {"vtktypeuint32", DType::u32},
      {"vtktypeint64", DType::i64}, {"vtktypeuint64", DType::u64},
      {"vtktypefloat32", DType::f32}, {"vtktypefloat64", DType::f64}};
  // clang-format on
  if (!kTypes.contains(name))
    throw Error(fmt::format("the type {} is not known", excerpt(name, 0)));
  return kTypes.at(name);
}

// Blanks and other awkward bytes are written as in "%20".
std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char code = 0;
    const bool is_escape =
        text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 2] + 1, code, 16).ptr == &text[i + 2] + 1;
    plain += is_escape ? static_cast<char>(code) : text[i];
    if (is_escape) i += 2;
  }
  return plain;
}

class LegacyReader {
 public:
  explicit LegacyReader(const File& file) : in_(file, {0, file->size()}), mesh_(file) {}

  Dataset read() && {
    in_.line();
    mesh_.add_attribute({"@title", "", in_.line(), true});
    const std::string encoding = keyword();
    if (encoding != "ascii" && encoding != "binary")
      throw Error("its third line says neither ASCII nor BINARY");
    is_binary_ = encoding == "binary";
    const std::string kind = accept("dataset") ? keyword() : "";
    while (in_.skip_blanks(), in_.left() > 0) {
      const std::string section = keyword();
      if (!read_geometry(section) && !read_cells(section) && !read_data(section))
        throw Error(fmt::format("the keyword \"{}\" is not known", excerpt(section, 0)));
    }
    if (kind == "structured_points") {
      mesh_.set_image(image_["origin"], image_["spacing"], image_["direction"]);
    } else if (!image_.empty()) {
      throw Error("it has an origin or a spacing, but is no image");
    }
    constexpr std::array kKinds = {"structured_points", "structured_grid", "rectilinear_grid",
                                   "unstructured_grid", "polydata",        ""};
    if (std::ranges::count(kKinds, kind) == 0)
      throw Error(fmt::format("the dataset type {} is not known", excerpt(kind, 0)));
    return std::move(mesh_).finish();
  }

 private:
  std::string word() {
    std::string found(in_.word());
    if (found.empty()) throw Damaged("truncated: it ends within a heading");
    return found;
  }
  std::string keyword() { return lower_case(word()); }
  std::uint64_t count() { return count_of(word()); }

  std::string words(int how_many) {
    std::string all;
    for (int i = 0; i < how_many; ++i) all += word() + " ";
    return all;
  }

  bool accept(std::string_view wanted) {
    const std::uint64_t start = in_.position();
    in_.skip_blanks();
    const std::string next = lower_case(std::string(in_.peek(32).substr(0, wanted.size() + 1)));
    const bool found = trimmed(next) == wanted;
    in_.seek(found ? in_.position() + wanted.size() : start);
    return found;
  }

  void end_line() {
    if (!in_.line().empty()) throw Error("a heading has more words than it should");
  }

  // In binary, the top two bits say whether the length takes 8, 4, 2 or 1 bytes.
  std::string binary_string() {
    const auto first = static_cast<unsigned char>(in_.take(1).front());
    std::uint64_t length = first & 0x3fU;
    for (const char byte : in_.take((8U >> (first >> 6)) - 1))
      length = length << 8 | static_cast<unsigned char>(byte);
    return in_.take(length);
  }

  Values values(const std::string& type, std::uint64_t count) {
    if (type == "string" || type == "utf8_string") {
      end_line();
      Values strings{.element = {}, .count = count};
      while (strings.texts.size() < count) {
        if (in_.left() == 0) throw Damaged("truncated: it ends within an array");
        strings.texts.push_back(is_binary_ ? binary_string() : unescaped(in_.line()));
      }
      return strings;
    }
    const bool are_colours = type == "COLOURS";
    const DType dtype = are_colours ? DType::u8 : legacy_type(type);
    if (!is_binary_) return ascii_values(in_, dtype, count, are_colours);
    end_line();
    Values stored{Element::number(dtype, true), type == "bit" ? (count + 7) / 8 : count,
                  bytes_of(in_.file()), in_.position()};
    in_.seek(stored.offset + stored.count * size_of(dtype));
    stored.stored = {stored.offset, in_.position()};
    return type == "bit" ? bits_of(stored, count) : stored;
  }

  Array array(std::string name, const std::string& type, std::uint64_t tuples,
              std::uint64_t components = 1) {
    if (components == 0) throw Error("an array has no components");
    Array found{std::move(name), values(type, element_count({tuples, components})), components};
    if (accept("metadata")) read_metadata(found);
    return found;
  }

  // It ends with an empty line.
  void read_metadata(Array& of) {
    end_line();
    std::string key = "METADATA";
    std::map<std::string, std::string> texts;
    for (std::string line = in_.line(); !line.empty(); line = in_.line()) {
      const std::vector<std::string_view> parts = split(line, ' ');
      if (line == "COMPONENT_NAMES") {
        for (std::uint64_t i = 0; i < of.components && in_.left() > 0; ++i) {
          if (const std::string name = in_.line(); !name.empty())
            of.attributes.push_back({fmt::format("ComponentName{}", i), unescaped(name)});
        }
      } else if (parts.size() == 4 && parts[0] == "NAME" && parts[2] == "LOCATION") {
        key = parts[1];
        texts[key] += std::string(parts[3]) + ":";
      } else if (parts.size() != 2 || parts[0] != "INFORMATION") {
        texts[key] += " " + unescaped(line.substr(line.starts_with("DATA ") ? 5 : 0));
      }
    }
    for (const auto& [name, text] : texts) {
      if (!is_cached_range(name)) of.attributes.push_back({name, text});
    }
  }

  bool read_geometry(const std::string& section) {
    if (section == "dimensions") {
      std::string extent;
      for (int i = 0; i < 3; ++i) extent += fmt::format("0 {} ", static_cast<double>(count()) - 1);
      mesh_.set_extent(extent);
    } else if (section == "extent") {
      mesh_.set_extent(words(6));
    } else if (section == "origin" || section == "spacing" || section == "direction") {
      image_[section] += words(section == "direction" ? 9 : 3);
    } else if (section == "aspect_ratio") {
      image_["spacing"] += words(3);
    } else if (section == "points") {
      const std::uint64_t points = count();
      mesh_.set_count(Association::point, points);
      mesh_.add_points(array("", keyword(), points, 3));
    } else if (section[0] >= 'x' && section[0] <= 'z' && section.substr(1) == "_coordinates") {
      const std::uint64_t points = count();
      mesh_.add_axis(static_cast<std::size_t>(section[0] - 'x'), array("", keyword(), points));
    } else {
      return false;
    }
    return true;
  }

  bool read_cells(const std::string& section) {
    static const std::map<std::string, std::string> kKinds = {{"cells", ""},
                                                              {"vertices", "verts"},
                                                              {"lines", "lines"},
                                                              {"polygons", "polys"},
                                                              {"triangle_strips", "strips"}};
    if (section == "cell_types") {
      const std::uint64_t cells = count();
      mesh_.set_count(Association::cell, cells);
      mesh_.add_cells("", array("types", "int", cells), cells);
      return true;
    }
    if (!kKinds.contains(section)) return false;
    std::uint64_t cells = count();
    const std::uint64_t size = count();
    Array offsets{"offsets", {}};
    Array connectivity{"connectivity", {}};
    if (accept("offsets")) {
      offsets = array("offsets", keyword(), cells);
      // XML leaves out the first, which is 0.
      if (Integers first(offsets.values); cells > 0) {
        if (first.at(0) != 0) throw Error("its first cell does not start at 0");
        offsets.values.offset += offsets.values.element.size;
        offsets.values.count = --cells;
        if (!offsets.values.key.empty()) offsets.values.key += " but the first";
      }
      if (keyword() != "connectivity") throw Error("its cells have no CONNECTIVITY");
      connectivity = array("connectivity", keyword(), size);
    } else {
      std::tie(connectivity.values, offsets.values) = split_cell_list(values("int", size), cells);
    }
    if (section == "cells") mesh_.set_count(Association::cell, cells);
    mesh_.add_cells(kKinds.at(section), std::move(connectivity), std::nullopt);
    mesh_.add_cells(kKinds.at(section), std::move(offsets), cells);
    return true;
  }

  void read_field() {
    if (const std::string name = word(); name != "FieldData")
      mesh_.add_attribute({"@field", "", name, true});
    for (std::uint64_t left = count(); left > 0; --left) {
      const std::string name = unescaped(word());
      if (name == "NULL_ARRAY") continue;
      const std::uint64_t components = count();
      const std::uint64_t tuples = count();
      Array found = array(name, keyword(), tuples, components);
      const bool fits = of_ != Association::field && tuples == mesh_.count(of_);
      mesh_.add_data(fits ? of_ : Association::field, std::move(found));
    }
  }

  void read_attribute(const std::string& section, const char* kind, std::uint64_t components) {
    const std::string name = unescaped(word());
    if (components == 0) components = count();
    const std::string type = section == "color_scalars" ? "COLOURS" : keyword();
    std::string table = "default";
    if (section == "scalars") {
      if (const std::string rest = in_.line(); !rest.empty()) components = count_of(rest);
      if (!accept("lookup_table")) throw Error("its SCALARS have no LOOKUP_TABLE");
      table = word();
    }
    Array found = array(name, type, mesh_.count(of_), components);
    if (table != "default") found.attributes.push_back({"LOOKUP_TABLE", table});
    mesh_.add_data(of_, std::move(found));
    mesh_.set_active(of_, kind, name);
  }

  bool read_data(const std::string& section) {
    // XML's name for each, and its number of components; 0 if that follows the name.
    static const std::map<std::string, std::pair<const char*, std::uint64_t>> kAttributes = {
        {"scalars", {"Scalars", 1}},      {"color_scalars", {"Scalars", 0}},
        {"vectors", {"Vectors", 3}},      {"normals", {"Normals", 3}},
        {"tensors", {"Tensors", 9}},      {"tensors6", {"Tensors", 6}},
        {"global_ids", {"GlobalIds", 1}}, {"pedigree_ids", {"PedigreeIds", 1}},
        {"edge_flags", {"EdgeFlag", 1}},  {"texture_coordinates", {"TCoords", 0}}};
    if (section == "point_data" || section == "cell_data") {
      of_ = section == "point_data" ? Association::point : Association::cell;
      mesh_.set_count(of_, count());
    } else if (section == "field") {
      read_field();
    } else if (section == "lookup_table") {
      const std::string name = word();
      mesh_.add_data(Association::field, array(name, "COLOURS", count(), 4));
    } else if (const auto found = kAttributes.find(section); found != kAttributes.end()) {
      read_attribute(section, found->second.first, found->second.second);
    } else {
      return false;
    }
    return true;
  }

  Scanner in_;
  Mesh mesh_;
  bool is_binary_ = false;
  Association of_ = Association::field;
  std::map<std::string, std::string> image_;
};

}  // namespace

Dataset read_legacy(const File& file) { return LegacyReader(file).read(); }

}  // namespace repdiff::vtk
