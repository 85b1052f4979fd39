#include "formats/vtk/xml_tree.h"

#include <expat.h>
#include <fmt/format.h>

#include <algorithm>

namespace repdiff::vtk {
namespace {

// Expat is given the markup a tag at a time, and never sees the arrays, which are most of the file.
class TreeBuilder {
 public:
  explicit TreeBuilder(const File& file) : in_(file, {0, file->size()}) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), start, end);
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
      builder(self).open_.back().text.append(text, static_cast<std::size_t>(size));
    });
    XML_SetCommentHandler(parser_.get(),
                          [](void* self, const char* text) { builder(self).comments_ += text; });
  }

  XmlTree build() && {
    constexpr std::size_t kMaxDepth = 64;
    while (read_text(), in_.left() > 0) {
      feed(markup_size());
      if (open_.size() > kMaxDepth) throw Error("it is nested more than 64 deep");
      if (open_.size() == 3 && open_.back().name == "AppendedData") return with_appended_data();
    }
    if (open_.size() > 1 || open_[0].children.empty())
      throw Damaged("truncated: it ends before </VTKFile>");
    feed(0, true);
    return {std::move(open_[0].children[0]), comments_, {}};
  }

 private:
  static TreeBuilder& builder(void* self) { return *static_cast<TreeBuilder*>(self); }

  static void start(void* self, const char* name, const char** attributes) {
    Node& node = builder(self).open_.emplace_back(Node{name});
    for (; *attributes != nullptr; attributes += 2) node.attributes[attributes[0]] = attributes[1];
  }

  static void end(void* self, const char* /*name*/) {
    std::vector<Node>& open = builder(self).open_;
    open[open.size() - 2].children.push_back(std::move(open.back()));
    open.pop_back();
  }

  void feed(std::uint64_t size, bool is_last = false) {
    constexpr std::uint64_t kMaxMarkup = 100'000'000;
    if ((fed_ += size) > kMaxMarkup) throw Error("it has over 100 MB of XML outside its arrays");
    const std::uint64_t at = in_.position();
    const std::string text = in_.take(size);
    const LibraryCall call;
    if (XML_Parse(parser_.get(), text.data(), static_cast<int>(size), is_last) != XML_STATUS_OK) {
      throw Damaged(fmt::format("its XML is damaged at byte {}: {}", at,
                                XML_ErrorString(XML_GetErrorCode(parser_.get()))));
    }
  }

  void read_text() {
    Node& node = open_.back();
    if (node.is_array() || open_.size() == 1) in_.skip_blanks();
    const std::uint64_t start = in_.position();
    in_.skip_to('<');
    const Range text{start, in_.position()};
    if (!node.is_array()) {
      in_.seek(start);
      feed(text.size());
    } else if (text.size() > 0) {
      if (node.data.size() > 0) throw Error("markup interrupts the values of an array");
      node.data = text;
    }
  }

  std::size_t markup_size() {
    for (std::size_t wanted = 256; wanted <= 1 << 24; wanted *= 16) {
      const std::string_view text = in_.peek(wanted);
      if (text.starts_with("<!--")) {
        if (const auto last = text.find("-->", 4); last != std::string_view::npos) return last + 3;
      } else if (text.starts_with("<!") ||
                 (text.starts_with("<?") && !text.starts_with("<?xml "))) {
        // Without a document type there are no entities.
        throw Error("it has a document type, CDATA or a processing instruction");
      } else if (const std::size_t size = tag_size(text); size > 0) {
        return size;
      }
      if (text.size() == in_.left()) throw Damaged("truncated: it ends within a tag");
    }
    throw Error("it has a tag of over 16 MiB");
  }

  static std::size_t tag_size(std::string_view text) {
    for (std::size_t at = 0; (at = text.find_first_of("\"'>", at)) < text.size(); ++at) {
      if (text[at] == '>') return at + 1;
      if (at = text.find(text[at], at + 1); at == std::string_view::npos) break;
    }
    return 0;
  }

  XmlTree with_appended_data() {
    in_.skip_blanks();
    if (in_.peek().starts_with('_')) in_.take(1);
    end(this, nullptr);
    return {std::move(open_[1]), comments_, Range{in_.position(), in_.file()->size()}};
  }

  Scanner in_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate(nullptr),
                                                                  XML_ParserFree};
  std::vector<Node> open_ = std::vector<Node>(1);
  std::string comments_;
  std::uint64_t fed_ = 0;
};

}  // namespace

std::string Node::take(const std::string& attribute, std::string_view otherwise) {
  const auto found = attributes.extract(attribute);
  return found ? found.mapped() : std::string(otherwise);
}

std::vector<Node> Node::take_children(std::string_view wanted) {
  const auto first = std::stable_partition(children.begin(), children.end(),
                                           [&](const Node& child) { return child.name != wanted; });
  std::vector<Node> taken(std::make_move_iterator(first), std::make_move_iterator(children.end()));
  children.erase(first, children.end());
  return taken;
}

XmlTree parse_xml(const File& file) { return TreeBuilder(file).build(); }

}  // namespace repdiff::vtk
