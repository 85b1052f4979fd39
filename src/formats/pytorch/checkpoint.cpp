#include "formats/pytorch/checkpoint.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <unordered_map>

#include "formats/io/memory_variable.h"
#include "model/text.h"

namespace repdiff::pytorch {
namespace {

using enum Object::Kind;

constexpr int kMaxDepth = 200;
constexpr std::uint64_t kGiB = std::uint64_t{1} << 30;

bool is_module(const Object& object) {
  return object.kind == instance && object.arguments.empty() && object.items.empty() &&
         object.entries.empty() && object.state != nullptr && object.state->kind == dict &&
         object.state->state == nullptr && object.state->find("_parameters") != nullptr &&
         object.state->find("_modules") != nullptr;
}

// A path is a name with a dot before it, and empty for the root.
class Flattener {
 public:
  Flattener(const Storages& storages, std::uint64_t file_size)
      : storages_(storages), elements_left_(16 * kGiB + 64 * file_size) {}

  Dataset run(const Object& root) {
    visit(root, "", 0);
    if (!unknown_.empty()) {
      dataset_.notes.push_back(fmt::format("no limit applies within objects of {}",
                                           list_text({unknown_.begin(), unknown_.end()}, 3)));
    }
    dataset_.is_unnamed = has_array_at_root_ && dataset_.variables.size() == 1 &&
                          dataset_.variables[0].dtype != DType::text;
    return std::move(dataset_);
  }

 private:
  // One object that is not understood, while it is spelled out.
  struct Opaque {
    std::string path;
    std::unordered_map<const Object*, std::size_t> seen{};
    std::size_t arrays = 0;
  };

  static std::string name_of(const std::string& path) {
    return path.empty() ? "data" : path.substr(1);
  }

  // Through the memo, a short pickle can stand for a vast tree.
  void spend(std::uint64_t memory, int depth = 0) {
    if (depth > kMaxDepth) throw Unsupported("it holds itself, or is nested more than 200 deep");
    if ((spent_ += memory + 64) > kGiB) throw Unsupported("its objects take more than 1 GiB");
  }

  void add(const View& view, const std::string& path) {
    const std::uint64_t count = element_count(view.shape);
    if (count > elements_left_) throw Unsupported("its views repeat more than 2^34 elements");
    elements_left_ -= count;
    spend(sizeof(Variable) + (view.storage.is_in_memory ? view.storage.size : 0));
    for (Variable& variable : view.variables(name_of(path)))
      dataset_.variables.push_back(std::move(variable));
  }

  // The type tells None from "None".
  void add_text(std::string text, const std::string& path, bool is_string = false) {
    spend(sizeof(Variable) + text.size());
    dataset_.variables.push_back(texts_in_memory(name_of(path), {}, {std::move(text)}));
    if (!is_string) dataset_.variables.back().required_attributes = object_type_;
  }

  void add_spelled(const Object& object, const std::string& path, int depth) {
    Opaque opaque{path};
    // It comes before the arrays that it holds.
    const auto first = static_cast<std::ptrdiff_t>(dataset_.variables.size());
    add_text(spelled(object, opaque, depth), path);
    auto& all = dataset_.variables;
    std::rotate(all.begin() + first, all.end() - 1, all.end());
    if (opaque.arrays > 0 && object.callee != nullptr) unknown_.insert(object.callee->text);
  }

  std::string spelled(const std::vector<const Object*>& objects, Opaque& opaque, int depth,
                      Object::Kind kind = list) {
    std::vector<std::string> texts;
    for (std::size_t i = 0; i < objects.size(); ++i) {
      texts.push_back(spelled(*objects[i], opaque, depth + 1));
      if (kind == dict) texts.back() += ": " + spelled(*objects[++i], opaque, depth + 1);
    }
    // The order of a set changes from one Python process to the next.
    if (kind == set) std::ranges::sort(texts);
    return fmt::format("{}", fmt::join(texts, ", "));
  }

  // All that an object holds, whatever the pickle's numbering of its memo and storages. Its arrays
  // become variables of bytes.
  std::string spelled(const Object& object, Opaque& opaque, int depth) {
    spend(object.text.size(), depth);
    switch (object.kind) {
      case none:
        return "None";
      case boolean:
        return object.integer != 0 ? "True" : "False";
      case integer:
        return std::to_string(object.integer);
      case real:
        return std::isnan(object.real)
                   ? fmt::format("nan({:#x})", std::bit_cast<std::uint64_t>(object.real))
                   : fmt::format("{:#}", object.real);
      case big_integer:
        return object.text;
      case global:
        return "<" + escaped(object.text, '>') + ">";
      case string:
        return "'" + escaped(object.text, '\'') + "'";
      case bytes:
        return "b'" + escaped(object.text, '\'') + "'";
      case tuple:
        return "(" + spelled(object.items, opaque, depth) + ")";
      default:
        break;
    }
    const auto [earlier, is_new] = opaque.seen.emplace(&object, opaque.seen.size());
    if (!is_new) return fmt::format("#{}", earlier->second);
    if (object.kind == list) return "[" + spelled(object.items, opaque, depth) + "]";
    if (object.kind == set) return "set(" + spelled(object.items, opaque, depth, set) + ")";
    if (const std::optional<View> view = view_of(object, storages_)) {
      add(view->as_bytes(), fmt::format("{}.array{}", opaque.path, opaque.arrays));
      return fmt::format("array{}", opaque.arrays++);
    }
    std::string text = object.kind == instance ? "new " : "";
    if (object.callee != nullptr) text += spelled(*object.callee, opaque, depth + 1);
    if (object.kind != dict)
      text +=
          (object.callee != nullptr ? "(" : "id(") + spelled(object.arguments, opaque, depth) + ")";
    if (!object.items.empty()) text += "[" + spelled(object.items, opaque, depth) + "]";
    if (object.kind == dict || !object.entries.empty())
      text += "{" + spelled(object.entries, opaque, depth, dict) + "}";
    if (object.state != nullptr)
      text += " with (" + spelled(*object.state, opaque, depth + 1) + ")";
    return text;
  }

  static std::string escaped(std::string_view text, char end) {
    std::string result;
    for (const char byte : text) {
      const bool is_plain = byte >= ' ' && byte <= '~' && byte != end && byte != '\\';
      result += is_plain ? std::string(1, byte)
                         : fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
    return result;
  }

  void visit_entries(const Object& mapping, const std::string& path, int depth,
                     bool of_module = false) {
    spend(0, depth);
    for (std::size_t i = 0; i < mapping.entries.size(); i += 2) {
      const Object& key = *mapping.entries[i];
      const Object& value = *mapping.entries[i + 1];
      // So a whole model has the names of its state dict, and none for its many unused hooks.
      if (of_module && value.kind == dict && value.state == nullptr &&
          (value.is_empty() || key.text == "_parameters" || key.text == "_buffers" ||
           key.text == "_modules")) {
        visit_entries(value, path, depth + 1);
        continue;
      }
      Opaque opaque{fmt::format("{}.key{}", path, i / 2)};
      const bool is_word = key.kind == string && !key.text.empty();
      visit(value, path + "." + (is_word ? key.text : spelled(key, opaque, depth)), depth + 1);
    }
  }

  // A state dict's _metadata usually holds only the versions of its modules.
  bool holds_only_versions(const Object& metadata, int depth) {
    if (metadata.kind != dict || metadata.state != nullptr) return false;
    for (std::size_t i = 0; i < metadata.entries.size(); i += 2) {
      spend(0, depth);
      const Object& value = *metadata.entries[i + 1];
      const bool is_version = metadata.entries[i]->text.ends_with("version") && value.is_count();
      if (!is_version && !holds_only_versions(value, depth + 1)) return false;
    }
    return true;
  }

  void visit_dict(const Object& mapping, const std::string& path, int depth) {
    if (mapping.entries.empty()) add_text("{}", path);
    visit_entries(mapping, path, depth);
    const Object* state = mapping.state;
    if (state == nullptr) return;
    const Object* metadata = state->entries.size() == 2 ? state->find("_metadata") : nullptr;
    if (metadata == nullptr || !holds_only_versions(*metadata, depth))
      visit(*state, path + ".__dict__", depth + 1);
  }

  // Takes off what only wraps a tensor or a dict. Returns false if the call is something else.
  bool visit_wrapper(const Object& object, const std::string& path, int depth) {
    const std::string_view function = object.function();
    const auto& given = object.arguments;
    if (object.state != nullptr) {
      if (!given.empty() || object.state->kind != dict ||
          (function != "argparse.Namespace" && function != "types.SimpleNamespace"))
        return false;
      visit(*object.state, path, depth + 1);
      return true;
    }
    if (function == "torch.device") {
      Opaque opaque{path};
      dataset_.attributes.push_back({name_of(path), "", spelled(given, opaque, depth), true});
      return true;
    }
    if (((function == "torch._utils._rebuild_parameter" && given.size() == 3) ||
         (function == "torch._utils._rebuild_parameter_with_state" && given.size() == 4)) &&
        given[1]->kind == boolean && given[2]->is_empty()) {
      visit(*given[0], path, depth + 1);
    } else if (function == "torch._tensor._rebuild_from_type_v2" && given.size() == 4 &&
               given[1]->is(global, "torch.Tensor") && given[2]->kind == tuple) {
      visit({.kind = call, .callee = given[0], .arguments = given[2]->items}, path, depth + 1);
    } else {
      return false;
    }
    if (given.size() == 4 && !given[3]->is_empty()) visit(*given[3], path + ".__dict__", depth + 1);
    return true;
  }

  void visit(const Object& object, const std::string& path, int depth) {
    spend(path.size(), depth);
    if (const std::optional<View> view = view_of(object, storages_)) {
      has_array_at_root_ |= path.empty();
      add(*view, path);
    } else if (object.kind == string) {
      add_text(object.text, path, true);
    } else if (object.kind == dict) {
      visit_dict(object, path, depth);
    } else if (object.is_sequence()) {
      if (object.items.empty()) add_text("[]", path);
      for (std::size_t i = 0; i < object.items.size(); ++i)
        visit(*object.items[i], fmt::format("{}.{}", path, i), depth + 1);
    } else if (is_module(object)) {
      add_spelled(*object.callee, path + ".__class__", depth);
      visit_entries(*object.state, path, depth, true);
    } else if (!visit_wrapper(object, path, depth)) {
      add_spelled(object, path, depth);
    }
  }

  const Storages& storages_;
  std::uint64_t elements_left_;
  std::uint64_t spent_ = 0;
  bool has_array_at_root_ = false;
  std::set<std::string> unknown_;
  std::shared_ptr<const Properties> object_type_ =
      std::make_shared<Properties>(Properties{{"type", "Python object"}});
  Dataset dataset_;
};

}  // namespace

Dataset flatten(const Object& root, const Storages& storages, std::uint64_t file_size) {
  return Flattener(storages, file_size).run(root);
}

}  // namespace repdiff::pytorch
