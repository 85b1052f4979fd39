#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

#include "formats/io/input_file.h"
#include "policy/policy_file.h"

namespace repdiff {
namespace {

// One table, whose keys are ticked off as they are read.
class Section {
 public:
  Section(const toml::table& table, const std::string& path) : table_(table), path_(path) {}

  [[noreturn]] void refuse(const toml::node& node, std::string_view key,
                           std::string_view problem) const {
    throw Error(fmt::format("{}:{}: {} {}", path_, node.source().begin.line, key, problem));
  }

  const toml::node* find(std::string_view key) {
    known_.push_back(key);
    return table_.get(key);
  }

  // `convert` gives nothing for a value that is not `wanted`.
  template <class Convert>
  auto read(std::string_view key, std::string_view wanted, Convert convert) {
    const toml::node* node = find(key);
    decltype(convert(*node)) value;
    if (node == nullptr) return value;
    value = convert(*node);
    if (!value) refuse(*node, key, fmt::format("must be {}", wanted));
    return value;
  }

  std::optional<bool> boolean(std::string_view key) {
    return read(key, "true or false", [](const toml::node& n) { return n.value_exact<bool>(); });
  }
  bool flag(std::string_view key) { return boolean(key).value_or(false); }

  std::optional<double> limit(std::string_view key) {
    return read(key, "a number of 0 or more", [](const toml::node& node) {
      const std::optional<double> x = node.is_number() ? node.value<double>() : std::nullopt;
      return x && std::isfinite(*x) && *x >= 0 ? std::optional(*x + 0.0) : std::nullopt;
    });
  }

  static std::optional<std::uint64_t> as_count(const toml::node& node) {
    const std::optional<std::int64_t> n = node.value_exact<std::int64_t>();
    return n && *n >= 0 ? std::optional<std::uint64_t>(*n) : std::nullopt;
  }
  std::optional<std::uint64_t> count(std::string_view key) {
    return read(key, "a whole number of 0 or more", as_count);
  }

  // A list, or one item alone.
  template <class Item, class Convert>
  std::vector<Item> list(std::string_view key, std::string_view wanted, Convert convert) {
    const auto convert_all = [&](const toml::node& node) -> std::optional<std::vector<Item>> {
      std::vector<Item> items;
      const toml::array* array = node.as_array();
      for (std::size_t i = 0; i < (array != nullptr ? array->size() : 1); ++i) {
        const std::optional<Item> item = convert(array != nullptr ? (*array)[i] : node);
        if (!item) return std::nullopt;
        items.push_back(*item);
      }
      return items;
    };
    return read(key, wanted, convert_all).value_or(std::vector<Item>());
  }

  std::vector<std::string> patterns(std::string_view key) {
    return list<std::string>(key, "a pattern in quotes, or a list of them",
                             [](const toml::node& n) { return n.value_exact<std::string>(); });
  }

  template <class Item, class Parse>
  void add_parsed(std::string_view key, std::vector<Item>& all, Parse parse) {
    for (const std::string& text : patterns(key)) {
      try {
        all.push_back(parse(text));
      } catch (const Error& error) {
        refuse(*table_.get(key), key, fmt::format("is wrong: {}", error.what()));
      }
    }
  }

  std::vector<const toml::node*> tables(std::string_view key) {
    return list<const toml::node*>(key, fmt::format("written [[{}]]", key), [&](const auto& node) {
      return node.is_table() && &node != table_.get(key) ? std::optional(&node) : std::nullopt;
    });
  }

  // In a rule, where an empty list would otherwise stand for everything.
  std::vector<std::string> some_patterns(std::string_view key) {
    std::vector<std::string> found = patterns(key);
    if (found.empty() && table_.contains(key))
      refuse(*table_.get(key), key, "is an empty list; leave it out to match everything");
    return found;
  }

  std::optional<Interval> interval(std::string_view key) {
    return read(key, "two numbers, [least, greatest]", [](const toml::node& node) {
      const toml::array* pair = node.as_array();
      if (pair == nullptr || pair->size() != 2) return std::optional<Interval>();
      const Interval found{(*pair)[0].value_or(std::nan("")), (*pair)[1].value_or(std::nan(""))};
      return found.least <= found.greatest ? std::optional(found) : std::nullopt;
    });
  }

  // A string, or a whole number as one.
  std::optional<std::string> name(std::string_view key, std::string_view wanted) {
    return read(key, wanted, [](const toml::node& node) {
      const std::optional<std::uint64_t> number = as_count(node);
      return number ? std::to_string(*number) : node.value_exact<std::string>();
    });
  }

  Criteria criteria() {
    const Tolerance tolerance{limit("atol"),     limit("rtol"), count("ulps"),
                              limit("norm-tol"), flag("exact"), flag("fail-on-nan")};
    if (tolerance.exact && (tolerance.limits_values() || tolerance.norm_tol)) {
      refuse(*table_.get("exact"), "exact", "cannot stand beside a limit");
    }
    return {tolerance, flag("allow-missing"), flag("allow-extra")};
  }

  void refuse_other_keys() const {
    for (const auto& [key, node] : table_) {
      if (std::ranges::find(known_, key.str()) != known_.end()) continue;
      refuse(node, key.str(),
             fmt::format("is not a key here; these are: {}", fmt::join(known_, ", ")));
    }
  }

 private:
  const toml::table& table_;
  const std::string& path_;
  std::vector<std::string_view> known_;
};

toml::table parse(const std::string& path) {
  try {
    const InputFile file(path);
    if (file.size() > kMaxPolicyBytes) throw Error("it is larger than 64 MiB, and so is no policy");
    return toml::parse(file.read_some(0, kMaxPolicyBytes));
  } catch (const toml::parse_error& error) {
    throw Error(fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path, error.what()));
  }
}

// What an envelope has besides the limits of `tolerance`; nothing if there is none of it.
std::optional<Bounds> read_bounds(Section& section, const toml::node& node, std::string at,
                                  const Tolerance& tolerance) {
  const std::optional<bool> tested = section.boolean("tested");
  const std::optional<Interval> members = section.interval("members");
  const std::optional<Interval> reference = section.interval("reference");
  if (at.empty() && !tested && !members && !reference) return std::nullopt;
  if (!tolerance.atol || tolerance.rtol || tolerance.ulps)
    section.refuse(node, "an envelope", "needs atol, and takes no other limit but norm-tol");
  return Bounds{
      std::move(at), tolerance.atol.value_or(0), tolerance.norm_tol, tested.value_or(true), members,
      reference};
}

void read_envelope(Section& section, const toml::node& node, const std::string& path,
                   PolicyRule& rule) {
  Tolerance& tolerance = rule.criteria.tolerance;
  const toml::node* slices = section.find("slices");
  if (const std::optional<Bounds> whole = read_bounds(section, node, "", tolerance))
    rule.envelope = {*whole};
  if (slices == nullptr) return;
  if (!tolerance.is_auto()) section.refuse(*slices, "slices", "cannot stand beside another limit");
  if (!slices->is_array_of_tables())
    section.refuse(*slices, "slices", "must be a list such as [{ at = 0, atol = 1e-6 }]");
  for (const toml::node& row : *slices->as_array()) {
    Section slice(*row.as_table(), path);
    const std::string at = slice.name("at", "a slice's index or label").value_or("");
    if (at.empty()) slice.refuse(row, "a slice", "needs at, its index or label");
    const Tolerance own{.atol = slice.limit("atol"), .norm_tol = slice.limit("norm-tol")};
    rule.envelope.push_back(read_bounds(slice, row, at, own).value_or(Bounds()));
    slice.refuse_other_keys();
    tolerance.atol = std::max(tolerance.atol, own.atol);
  }
}

void read_rules(Section& top, Settings& settings) {
  for (const toml::node* table : top.tables("rule")) {
    const toml::node& node = *table;
    Section section(*node.as_table(), settings.policy_path);
    settings.rules.push_back(
        {fmt::format("rule {} (line {})", settings.rules.size() + 1, node.source().begin.line),
         section.some_patterns("files"), section.some_patterns("variables"), section.criteria()});
    read_envelope(section, node, settings.policy_path, settings.rules.back());
    section.refuse_other_keys();
  }
}

// What is set already stays.
void read_layout(Section& section, RawLayout& raw) {
  const auto type =
      section.read("dtype", "a type such as \"f32\" or \"i16be\"", [](const toml::node& n) {
        return raw_type_named(n.value_exact<std::string>().value_or(""));
      });
  const Shape shape = section.list<std::uint64_t>("shape", "a list of lengths", Section::as_count);
  const std::optional<std::uint64_t> offset = section.count("offset");
  if (!raw.type) raw.type = type;
  if (!raw.shape && !shape.empty()) raw.shape = shape;
  if (raw.offset == 0) raw.offset = offset.value_or(0);
  section.add_parsed("layout", raw.records, parse_layout);
}

void read_file_layouts(Section& top, Settings& settings) {
  for (const toml::node* node : top.tables("file")) {
    Section section(*node->as_table(), settings.policy_path);
    FileLayout& layout = settings.layouts.emplace_back(FileLayout{section.patterns("files"), {}});
    read_layout(section, layout.raw);
    section.refuse_other_keys();
    if (layout.files.empty() || (!layout.raw.type && layout.raw.records.empty()))
      section.refuse(*node, "[[file]]", "needs files, and a dtype or a layout");
    layout.raw.is_declared = layout.raw.overrules_extensions = layout.raw.type.has_value();
  }
}

// After the rules, whose slices mean nothing along another dimension.
void read_by(Section& top, Settings& settings) {
  const std::string by = top.name("by", "a dimension's name or an axis's number").value_or("");
  if (settings.by.empty()) settings.by = by;
  for (const PolicyRule& rule : settings.rules) {
    if (rule.envelope.empty() || rule.envelope.front().at.empty()) continue;
    if (by.empty())
      throw Error(fmt::format("{}: {} has slices, so the policy needs a key `by`",
                              settings.policy_path, rule.label));
    if (by != settings.by)
      throw Error(fmt::format("{} has limits for each {}, which do not fit --by {}",
                              settings.policy_path, by, settings.by));
  }
}

void read_selection(Section& top, std::string_view only, std::string_view exclude,
                    Selection& selection) {
  std::vector<std::string> taken = top.patterns(only);
  if (selection.only.empty()) selection.only = std::move(taken);
  for (std::string& pattern : top.patterns(exclude))
    selection.exclude.push_back(std::move(pattern));
}

}  // namespace

void read_policy(const std::string& path, Settings& settings) {
  settings.policy_path = path;
  const toml::table table = parse(path);
  Section top(table, path);
  top.read("version", "1; a later version needs a later repdiff", [](const toml::node& node) {
    return Section::as_count(node) == 1U ? std::optional(1) : std::nullopt;
  });

  const Criteria general = top.criteria();
  Criteria& criteria = settings.criteria;
  const bool fail_on_nan = criteria.tolerance.fail_on_nan || general.tolerance.fail_on_nan;
  if (criteria.tolerance.is_auto()) criteria.tolerance = general.tolerance;
  criteria.tolerance.fail_on_nan = fail_on_nan;
  criteria.allow_missing |= general.allow_missing;
  criteria.allow_extra |= general.allow_extra;

  read_selection(top, "only", "exclude", settings.selection);
  read_selection(top, "only-files", "exclude-files", settings.file_selection);
  settings.broadcast |= top.flag("broadcast");
  top.add_parsed("rename", settings.renamings, parse_renaming);
  read_layout(top, settings.reading.raw);
  read_file_layouts(top, settings);
  top.add_parsed("ignore-lines", settings.reading.ignore_lines, [](const std::string& pattern) {
    check_line_patterns({pattern});
    return pattern;
  });
  read_rules(top, settings);
  read_by(top, settings);
  top.refuse_other_keys();
}

}  // namespace repdiff
