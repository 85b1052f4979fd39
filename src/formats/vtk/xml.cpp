// What is understood is taken out of the tree. All that is left becomes attributes that must match.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "formats/io/companion.h"
#include "formats/vtk/mesh.h"
#include "formats/vtk/xml_tree.h"
#include "model/numeral.h"

namespace repdiff::vtk {
namespace {

DType xml_type(const std::string& name) {
  // clang-format off
  static const std::map<std::string, DType> kTypes = {
      {"Int8", DType::i8}, {"Int16", DType::i16}, {"Int32", DType::i32}, {"Int64", DType::i64},
      {"UInt8", DType::u8}, {"UInt16", DType::u16}, {"UInt32", DType::u32}, {"UInt64", DType::u64},
      {"Float32", DType::f32}, {"Float64", DType::f64}, {"Bit", DType::u8}, {"String", DType::i8}};
  // clang-format on
  if (!kTypes.contains(name))
    throw Error(fmt::format("the type {} is not known", excerpt(name, 0)));
  return kTypes.at(name);
}

// Each ends with a zero.
Values strings_of(const Values& bytes) {
  Values strings{.element = {}, .texts = {""}};
  Integers codes(bytes);
  for (std::uint64_t i = 0; i < bytes.count; ++i) {
    if (const auto code = static_cast<char>(codes.at(i)); code != 0) {
      strings.texts.back() += code;
    } else {
      strings.texts.emplace_back();
    }
  }
  if (strings.texts.back().empty()) strings.texts.pop_back();
  strings.count = strings.texts.size();
  return strings;
}

// Calls visit(child, path) with paths such as "Piece", "Piece[1]".
template <class Visit>
void for_each_child(Node& node, const std::string& path, Visit visit) {
  std::map<std::string, int> seen;
  for (Node& child : node.children) {
    const int index = seen[child.name]++;
    visit(child, (path.empty() ? "" : path + ".") + child.name +
                     (index > 0 ? fmt::format("[{}]", index) : ""));
  }
}

// A piece that cannot be decoded passes only if its bytes are equal, as it would on its own.
Dataset read_or_keep_bytes(const File& file, int depth) {
  try {
    return read(file, depth);
  } catch (const Damaged&) {
    throw;
  } catch (const Error& cause) {
    Dataset dataset;
    dataset.variables = {variable_in(file, "bytes", {Element::number(DType::u8), {file->size()}})};
    dataset.variables[0].role = Role::category;
    dataset.variables[0].origin.name = "bytes";
    dataset.notes = {fmt::format("{} is compared as bytes: {}", file->name(), cause.what())};
    return dataset;
  }
}

class XmlReader {
 public:
  XmlReader(const File& file, int depth) : file_(file), depth_(depth), tree_(parse_xml(file)) {}

  Dataset read() && {
    Node& root = tree_.root;
    const std::string type = root.take("type");
    try {
      read_root(root, type);
    } catch (const Error& cause) {
      // The bytes of a list say nothing of its pieces.
      const bool is_list = type == "Collection" || type.starts_with("vtk") ||
                           (type.starts_with('P') && type != "PolyData");
      if (is_list) throw Damaged(cause.what());
      throw;
    }
    make_names_unique(dataset_);
    dataset_.format = "VTK";
    return std::move(dataset_);
  }

 private:
  void read_root(Node& root, const std::string& type) {
    if (root.name != "VTKFile") throw Error("its root element is not VTKFile");
    root.take("version");
    read_layout(root);
    Mesh mesh(file_);
    if (!tree_.comments.empty()) mesh.add_attribute({"@comment", "", tree_.comments, true});
    std::vector<Node> bodies = root.take_children(type);
    if (bodies.size() != 1) throw Error("it does not hold one dataset of the type that it names");
    Node& body = bodies[0];
    // deal.II puts the time beside the dataset.
    for (Node* parent : {&root, &body}) read_data(*parent, "FieldData", Association::field, mesh);
    if (type == "Collection") {
      read_collection(body);
    } else if (type == "UnstructuredGrid" || type == "PolyData" || type == "ImageData" ||
               type == "RectilinearGrid" || type == "StructuredGrid") {
      read_pieces(body, mesh);
    }
    keep_rest(body, type, mesh);
    keep_rest(root, "", mesh);
    add_piece(dataset_, std::move(mesh).finish(), "", false);
    check_appended_data();
  }

  void read_layout(Node& root) {
    const std::string order = root.take("byte_order", "LittleEndian");
    const std::string header = root.take("header_type", "UInt32");
    if (order != "LittleEndian" && order != "BigEndian") throw Error("its byte order is not known");
    if (header != "UInt32" && header != "UInt64") throw Error("its header type is not known");
    layout_ = {order == "BigEndian", header == "UInt32" ? 4U : 8U, root.take("compressor")};
    if (!tree_.appended) return;
    const std::string encoding = root.children.back().take("encoding", "base64");
    if (encoding != "raw" && encoding != "base64") throw Error("its encoding is not known");
    appends_base64_ = encoding == "base64";
    if (root.children.back().attributes.empty()) root.children.pop_back();
  }

  void check_appended_data() {
    if (!tree_.appended) return;
    Scanner in(file_, *tree_.appended);
    std::ranges::sort(appended_, {}, &Range::start);
    std::uint64_t end = in.position();
    for (const Range& array : appended_) {
      in.seek(end);
      if (end < array.start) in.skip_blanks();
      if (in.position() < array.start)
        throw Error(fmt::format("no array holds the appended data at byte {}", in.position()));
      end = std::max(end, array.end);
    }
    in.seek(end);
    for (const std::string_view tag : {"</AppendedData>", "</VTKFile>", ""}) {
      in.skip_blanks();
      if (in.left() < tag.size()) throw Damaged("truncated: it ends before </VTKFile>");
      if (in.take(tag.size()) != tag || (tag.empty() && in.left() > 0))
        throw Error("something follows its last appended array");
    }
  }

  Values values_of(Node& node, const std::string& format, DType type) {
    if (format == "ascii" || (format == "binary" && node.data.size() == 0)) {
      Scanner in(file_, node.data);
      return ascii_values(in, type, std::nullopt);
    }
    Range rest = node.data;
    Values values;
    if (format == "binary") {
      values = binary_values(file_, node.data, layout_, true, type);
      rest.start = values.stored.end;
    } else if (format == "appended" && tree_.appended) {
      const Range range{tree_.appended->start + count_of(node.take("offset")), tree_.appended->end};
      values = binary_values(file_, range, layout_, appends_base64_, type);
      appended_.push_back(values.stored);
    } else {
      throw Error(fmt::format("an array has the format \"{}\", but no such data", format));
    }
    if (!Scanner(file_, rest).word().empty())
      throw Error("an array is longer than its header says");
    return values;
  }

  Array array_of(Node& node, std::optional<std::uint64_t> tuples = std::nullopt) {
    Array array{node.take("Name"), {}, count_of(node.take("NumberOfComponents", "1"))};
    if (array.components == 0) throw Error("an array has no components");
    const std::string type = node.take("type");
    const std::string format = lower_case(node.take("format", "ascii"));
    array.values = values_of(node, format, xml_type(type));
    const std::string stated = node.take("NumberOfTuples");
    if (!stated.empty()) tuples = count_of(stated);
    const std::uint64_t count = element_count({tuples.value_or(0), array.components});
    if (type == "String") array.values = strings_of(array.values);
    if (type == "Bit" && format != "ascii") array.values = bits_of(array.values, count);
    if (!stated.empty() && array.values.count != count)
      throw Error(fmt::format("the array {} does not have {} tuples", array.name, stated));

    for (const char* restated : {"RangeMin", "RangeMax", "IdType"}) node.take(restated);
    for (Node& key : node.take_children("InformationKey")) read_key(key, array.attributes);
    list_rest(node, "", array.attributes);
    return array;
  }

  // In the words of a legacy file.
  static void read_key(Node& key, Properties& into) {
    const std::string name = key.take("name");
    if (is_cached_range(name)) return;
    std::string text = key.take("location") + ":";
    const auto add = [&](std::string_view part) {
      if (!trimmed(part).empty()) text += fmt::format(" {}", trimmed(part));
    };
    add(key.take("length"));
    add(std::exchange(key.text, {}));
    std::size_t index = 0;
    for (Node& value : key.take_children("Value")) {
      if (value.attributes["index"] == std::to_string(index++)) value.take("index");
      text += " " + std::exchange(value.text, {});
      list_rest(value, name + ".Value", into);
    }
    into.push_back({name, text});
    list_rest(key, name, into);
  }

  static void list_own(const Node& node, const std::string& path, Properties& into) {
    for (const auto& [name, text] : node.attributes)
      into.push_back({path.empty() ? name : fmt::format("{}.{}", path, name), text});
    if (!trimmed(node.text).empty()) into.push_back({path + ".text", node.text});
  }

  static void list_rest(Node& node, const std::string& path, Properties& into) {
    list_own(node, path, into);
    for_each_child(node, path, [&](Node& child, const std::string& child_path) {
      if (child.is_array()) throw Error("an array holds another");
      into.push_back({child_path, "present"});
      list_rest(child, child_path, into);
    });
  }

  void keep_rest(Node& node, const std::string& path, Mesh& mesh) {
    if (node.name == "Piece" || node.name == "DataSet") {
      for (const char* key : {"Source", "file"}) {
        if (const std::string name = node.take(key); !name.empty())
          add_file(name, fmt::format("piece{}/", files_++), true);
      }
    }
    // Each piece says these itself.
    if (node.name == "PDataArray") {
      for (const char* key : {"type", "format"}) node.take(key);
    }
    Properties rest;
    list_own(node, path, rest);
    for (const Property& each : rest) mesh.add_attribute({"@" + each.name, "", each.text});
    for_each_child(node, path, [&](Node& child, const std::string& child_path) {
      if (!child.is_array()) {
        mesh.add_attribute({"@" + child_path, "", "present"});
        return keep_rest(child, child_path, mesh);
      }
      Array array = array_of(child);
      array.name = path + "/" + array.name;
      mesh.add_cells("", std::move(array), std::nullopt);
    });
  }

  // Calls add(node) for each array in the sections of this name.
  template <class Add>
  void read_sections(Node& parent, const std::string& name, Mesh& mesh, Add add) {
    for (Node& section : parent.take_children(name)) {
      for (Node& child : section.children) {
        if (child.is_array()) add(child);
      }
      std::erase_if(section.children, [](const Node& child) { return child.is_array(); });
      keep_rest(section, name, mesh);
    }
  }

  void read_data(Node& parent, const std::string& name, Association of, Mesh& mesh) {
    for (Node& section : parent.children) {
      if (section.name != name) continue;
      for (const char* kind : {"Scalars", "Vectors", "Normals", "Tensors", "TCoords", "GlobalIds",
                               "PedigreeIds", "EdgeFlag"}) {
        if (const std::string active = section.take(kind); !active.empty())
          mesh.set_active(of, kind, active);
      }
    }
    read_sections(parent, name, mesh, [&](Node& node) {
      mesh.add_data(of, array_of(node, of == Association::field ? 0 : mesh.count(of)));
    });
  }

  std::uint64_t read_cells(Node& piece, const std::string& name, Mesh& mesh) {
    const std::uint64_t cells = count_of(piece.take("NumberOf" + name, "0"));
    read_sections(piece, name, mesh, [&](Node& node) {
      Array array = array_of(node);
      const bool is_per_cell = array.name == "offsets" || array.name == "types";
      mesh.add_cells(name == "Cells" ? "" : lower_case(name), std::move(array),
                     is_per_cell ? std::optional(cells) : std::nullopt);
    });
    return cells;
  }

  void read_piece(Node& piece, const std::string& type, Mesh& mesh) {
    if (type == "UnstructuredGrid" || type == "PolyData") {
      mesh.set_count(Association::point, count_of(piece.take("NumberOfPoints", "0")));
      std::uint64_t cells = 0;
      for (const char* name : {"Cells", "Verts", "Lines", "Strips", "Polys"})
        cells += read_cells(piece, name, mesh);
      mesh.set_count(Association::cell, cells);
    } else {
      mesh.set_extent(piece.take("Extent"));
    }
    read_sections(piece, "Points", mesh, [&](Node& node) { mesh.add_points(array_of(node)); });
    std::size_t axis = 0;
    read_sections(piece, "Coordinates", mesh,
                  [&](Node& node) { mesh.add_axis(axis++, array_of(node)); });
    read_data(piece, "PointData", Association::point, mesh);
    read_data(piece, "CellData", Association::cell, mesh);
    keep_rest(piece, "Piece", mesh);
  }

  void read_pieces(Node& body, Mesh& mesh) {
    if (body.name == "ImageData")
      mesh.set_image(body.take("Origin"), body.take("Spacing"), body.take("Direction"));
    std::vector<Node> pieces = body.take_children("Piece");
    if (pieces.size() == 1) {
      const auto extent = pieces[0].attributes.find("Extent");
      if (extent != pieces[0].attributes.end() &&
          trimmed(body.attributes["WholeExtent"]) == trimmed(extent->second))
        body.take("WholeExtent");
      return read_piece(pieces[0], body.name, mesh);
    }
    for (Node& piece : pieces) {
      Mesh own(file_);
      read_piece(piece, body.name, own);
      add_piece(dataset_, std::move(own).finish(), fmt::format("piece{}/", files_++), true);
    }
  }

  void read_collection(Node& body) {
    std::vector<double> times;
    std::vector<std::vector<Node>> steps;
    std::map<std::string, std::size_t> step_at;
    for (Node& entry : body.take_children("DataSet")) {
      const std::string time(trimmed(entry.take("timestep", "0")));
      if (step_at.try_emplace(time, steps.size()).second) {
        times.push_back(number_of(time));
        steps.emplace_back();
      }
      steps[step_at[time]].push_back(std::move(entry));
    }
    for (std::size_t step = 0; step < steps.size(); ++step) {
      const bool has_parts = steps[step].size() > 1;
      for (std::size_t part = 0; part < steps[step].size(); ++part) {
        Node& entry = steps[step][part];
        const std::string name =
            fmt::format("step{}{}", step, has_parts ? fmt::format("/part{}", part) : "");
        add_file(entry.take("file"), name + "/", has_parts);
        if (entry.attributes["part"] == std::to_string(part)) entry.take("part");
        std::erase_if(entry.attributes, [](const auto& each) { return each.second.empty(); });
        Properties rest;
        list_rest(entry, name, rest);
        for (const Property& each : rest)
          dataset_.attributes.push_back({"@" + each.name, "", each.text});
      }
    }
    if (!times.empty()) dataset_.variables.push_back(coordinates_in_memory("timestep", times));
  }

  void add_file(const std::string& name, const std::string& prefix, bool has_own_dimensions) {
    namespace fs = std::filesystem;
    try {
      if (depth_ == kMaxLists) throw Error("lists are nested more than 4 deep");
      const File file = dataset_.parts.emplace_back(open_companion(*file_, name));
      const std::string start = file->read_some(0, 4096);
      if (!is_legacy(start) && start.find("<VTKFile") == std::string::npos)
        throw Error("it is not a VTK file");
      Dataset piece = read_or_keep_bytes(file, depth_ + 1);
      const std::string source = file->path();
      const fs::path path = fs::path(name).lexically_normal();
      const auto lead_to = [&](Origin& origin) {
        for (std::string& inner : origin.files)
          inner = (path.parent_path() / inner).lexically_normal();
        origin.files.push_back(path);
      };
      for (Variable& variable : piece.variables) {
        if (variable.sources.empty()) variable.sources = {source};
        lead_to(variable.origin);
      }
      for (TextAttribute& attribute : piece.attributes) lead_to(attribute.origin);
      add_piece(dataset_, std::move(piece), prefix, has_own_dimensions);
    } catch (const Error& cause) {
      throw Damaged(fmt::format("piece {}: {}", name, cause.what()));
    }
  }

  File file_;
  int depth_;
  XmlTree tree_;
  BinaryLayout layout_;
  bool appends_base64_ = false;
  std::vector<Range> appended_;
  std::size_t files_ = 0;
  Dataset dataset_;
};

}  // namespace

Dataset read(const File& file, int depth) {
  return is_legacy(file->read_some(0, 16)) ? read_legacy(file) : XmlReader(file, depth).read();
}

}  // namespace repdiff::vtk
