// What the table says of layers whose order of computation is known.
#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

#include "report/entries.h"
#include "report/page.h"

namespace repdiff {

// Where error enters, and a bar for the rel-diff of each layer.
void write_layer_headline(Page& page, const FileResult& file);

// The layers far before and all after the one at which error enters, unless they add to it.
class FoldedLayers {
 public:
  FoldedLayers(const FileResult& file, const Style& style);

  bool hides(const VariableResult& variable) const { return hidden_.contains(&variable); }
  // Each is a line, or nothing.
  void write_earlier(Page& page) const { write(page, earlier_, "earlier"); }
  void write_later(Page& page) const { write(page, later_, "later"); }

 private:
  using Layers = std::vector<const VariableResult*>;
  static void write(Page& page, const Layers& layers, std::string_view when);

  Layers earlier_;
  Layers later_;
  std::unordered_set<const VariableResult*> hidden_;
};

// Fewer variables read better as a plain table.
bool has_many_layers(const FileResult& file);

}  // namespace repdiff
