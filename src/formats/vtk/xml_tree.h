// The elements of an XML file. The text of arrays stays in the file, and only its place is noted.
#pragma once

#include <map>
#include <vector>

#include "formats/vtk/scanner.h"

namespace repdiff::vtk {

struct Node {
  std::string name;
  std::map<std::string, std::string> attributes{};
  std::string text{};
  // For an array, in place of the text.
  Range data{};
  std::vector<Node> children{};

  bool is_array() const { return name == "DataArray" || name == "Array"; }
  // Removes the attribute, so that those that nobody understood are left.
  std::string take(const std::string& attribute, std::string_view otherwise = {});
  std::vector<Node> take_children(std::string_view wanted);
};

struct XmlTree {
  Node root;
  std::string comments;
  // From after AppendedData's underscore to the end of the file. Those bytes need not be XML.
  std::optional<Range> appended;
};

XmlTree parse_xml(const File& file);

}  // namespace repdiff::vtk
