#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "formats/io/input_file.h"
#include "policy/policy_file.h"

namespace repdiff {
namespace {

std::optional<std::string> count_in(const toml::node& node) {
  const std::int64_t count = node.value_exact<std::int64_t>().value_or(-1);
  return count >= 0 ? std::optional(std::to_string(count)) : std::nullopt;
}

// A value as the command line would spell it; nothing if it has another type.
std::optional<std::string> spelling(const toml::node& node, TomlType type) {
  const auto text = [](auto value) {
    return value ? std::optional(fmt::to_string(*value)) : std::nullopt;
  };
  if (type == TomlType::boolean) return text(node.value_exact<bool>());
  if (type == TomlType::number) return node.is_number() ? text(node.value<double>()) : std::nullopt;
  if (type == TomlType::string || (type == TomlType::name && node.is_string()))
    return node.value_exact<std::string>();
  return count_in(node);
}

// In the order of TomlType.
constexpr std::array kTypeNames = {"true or false",
                                   "a number",
                                   "a whole number of 0 or more",
                                   "a string in quotes",
                                   "a name in quotes, or an index",
                                   "a list of lengths"};

// One TOML table. It remembers the keys that were asked for, to refuse all others.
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

  std::optional<double> limit(std::string_view key) {
    return read(key, "a number of 0 or more", [](const toml::node& node) {
      const std::optional<double> x = node.is_number() ? node.value<double>() : std::nullopt;
      return x && std::isfinite(*x) && *x >= 0 ? std::optional(*x + 0.0) : std::nullopt;
    });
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

  std::vector<const toml::node*> tables(std::string_view key) {
    return list<const toml::node*>(key, fmt::format("written [[{}]]", key), [&](const auto& node) {
      return node.is_table() && &node != table_.get(key) ? std::optional(&node) : std::nullopt;
    });
  }

  // Refuses an empty list, which in a rule would match everything.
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

  // Stores the option's value, if this table has its key. Returns the value as the command line
  // would spell it.
  std::vector<std::string> store(const Option& option) {
    const OptionField& field = option.field;
    const toml::node* node = table_.get(option.name);
    const std::string_view type = kTypeNames.at(static_cast<std::size_t>(field.type));
    const auto spell = [&](const toml::node& item) { return spelling(item, field.type); };
    std::vector<std::string> texts;
    if (field.repeatable || field.type == TomlType::shape) {
      texts = list<std::string>(option.name, type, spell);
      if (!field.repeatable && !texts.empty()) texts = {fmt::format("{}", fmt::join(texts, ","))};
    } else if (const std::optional<std::string> text = read(option.name, type, spell)) {
      if (field.type != TomlType::name || !text->empty()) texts = {*text};
    }
    for (const std::string& text : texts) {
      try {
        if (field.store(text)) continue;
      } catch (const Error& error) {
        refuse(*node, option.name, fmt::format("is wrong: {}", error.what()));
      }
      refuse(*node, option.name, fmt::format("must be {}", field.wanted));
    }
    return texts;
  }

  void store_all(const std::vector<Option>& options, Use use) {
    for (const Option& option : options) {
      if (option.has(use)) store(option);
    }
  }

  void check_limits(const Criteria& criteria) const {
    if (criteria.contradicts_itself())
      refuse(*table_.get("exact"), "exact", "cannot stand beside a limit");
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

std::vector<LevelLimit> read_levels(Section& section, const std::string& path) {
  const auto level_in = [&](const toml::node& node) -> std::optional<LevelLimit> {
    if (!node.is_table()) return std::nullopt;
    Section level(*node.as_table(), path);
    const auto index = [&](std::string_view key) {
      return level.read(key, "an index", [](const toml::node& n) {
        return count_in(n) ? n.value<std::uint64_t>() : std::nullopt;
      });
    };
    const auto axis = index("axis");
    const auto first = index("first");
    const auto last = index("last");
    const std::optional<double> atol = level.limit("atol");
    level.refuse_other_keys();
    if (!axis || !first || !last || !atol || *first > *last) return std::nullopt;
    return LevelLimit{*axis, *first, *last, *atol};
  };
  return section.list<LevelLimit>(
      "levels", "a list such as [{ axis = 0, first = 0, last = 9, atol = 1e-9 }]", level_in);
}

// The envelope of one slice, or of a whole variable if `at` is empty. Nothing for a rule with plain
// limits.
std::optional<Bounds> read_bounds(Section& section, const toml::node& node, const std::string& path,
                                  std::string at, const Tolerance& tolerance) {
  const std::optional<bool> tested = section.boolean("tested");
  Bounds bounds{std::move(at),
                tolerance.atol.value_or(0),
                tolerance.norm_tol,
                tested.value_or(true),
                section.interval("members"),
                section.interval("reference"),
                read_levels(section, path),
                section.boolean("residual").value_or(false),
                section.limit("catches"),
                section.limit("max-rel")};
  if (bounds.at.empty() && !tested && !bounds.members && !bounds.reference &&
      bounds.levels.empty() && !bounds.max_rel)
    return std::nullopt;
  if (!tolerance.atol || tolerance.rtol || tolerance.ulps)
    section.refuse(node, "an envelope", "needs atol, and takes no other limit but norm-tol");
  return bounds;
}

void read_envelope(Section& section, const toml::node& node, const std::string& path,
                   PolicyRule& rule) {
  Tolerance& tolerance = rule.criteria.tolerance;
  const toml::node* slices = section.find("slices");
  if (const std::optional<Bounds> whole = read_bounds(section, node, path, "", tolerance))
    rule.envelope = {*whole};
  rule.keeps_default = section.boolean("keep-default").value_or(false);
  if (rule.keeps_default && rule.envelope.empty())
    section.refuse(node, "keep-default", "is only for a rule that has members");
  if (slices == nullptr) return;
  if (!tolerance.is_auto()) section.refuse(*slices, "slices", "cannot stand beside another limit");
  if (!slices->is_array_of_tables())
    section.refuse(*slices, "slices", "must be a list such as [{ at = 0, atol = 1e-6 }]");
  for (const toml::node& row : *slices->as_array()) {
    Section slice(*row.as_table(), path);
    const std::string at =
        slice
            .read("at", "a slice's index or label",
                  [](const toml::node& n) { return spelling(n, TomlType::name); })
            .value_or("");
    if (at.empty()) slice.refuse(row, "a slice", "needs at, its index or label");
    const Tolerance own{.atol = slice.limit("atol"), .norm_tol = slice.limit("norm-tol")};
    rule.envelope.push_back(read_bounds(slice, row, path, at, own).value_or(Bounds()));
    slice.refuse_other_keys();
    tolerance.atol = std::max(tolerance.atol, own.atol);
  }
}

void read_rules(Section& top, Settings& settings) {
  Arguments own;
  const std::vector<Option> options = option_table(own);
  Criteria& criteria = own.settings.criteria;
  for (const toml::node* node : top.tables("rule")) {
    Section section(*node->as_table(), settings.policy_path);
    section.store_all(options, kRuleKey);
    section.check_limits(criteria);
    settings.rules.push_back(
        {fmt::format("rule {} (line {})", settings.rules.size() + 1, node->source().begin.line),
         section.some_patterns("files"), section.some_patterns("variables"),
         std::exchange(criteria, {})});
    read_envelope(section, *node, settings.policy_path, settings.rules.back());
    section.refuse_other_keys();
  }
}

void read_file_settings(Section& top, Settings& settings) {
  Arguments own;
  const std::vector<Option> options = option_table(own);
  for (const toml::node* node : top.tables("file")) {
    Section section(*node->as_table(), settings.policy_path);
    section.store_all(options, kFileKey);
    FileSettings& file = settings.per_file.emplace_back(
        FileSettings{section.patterns("files"), std::exchange(own.settings.reading.raw, {}),
                     std::exchange(own.settings.selection.exclude, {}),
                     std::exchange(own.settings.reading.ignore_lines, {})});
    section.refuse_other_keys();
    const bool only_leaves_out = !file.raw.shape && file.raw.offset == 0 &&
                                 !(file.exclude.empty() && file.ignore_lines.empty());
    if (file.files.empty() || (!file.has_layout() && !only_leaves_out))
      section.refuse(*node, "[[file]]",
                     "needs files, and a dtype or a layout, or else something to leave out");
    file.raw.is_declared = file.raw.overrules_extensions = file.raw.type.has_value();
  }
}

// Checks every key at the top, and adds to `arguments` those that the command line does not
// overrule. Returns the policy's own settings.
Settings read_top_keys(Section& top, Arguments& arguments) {
  Arguments own;
  const std::vector<Option> options = option_table(own);
  const std::vector<Option> given = option_table(arguments);
  const bool has_limit =
      !arguments.settings.criteria.tolerance.is_auto() || !arguments.settings.noise.empty();
  for (std::size_t i = 0; i < options.size(); ++i) {
    const Option& option = options[i];
    if (!option.has(kTopKey)) continue;
    const std::vector<std::string> texts = top.store(option);
    const bool is_given = (option.has(kIsLimit) && has_limit) || !given[i].field.values().empty();
    if (is_given && !option.has(kAddsUp)) continue;
    for (const std::string& text : texts) given[i].field.store(text);
  }
  top.check_limits(own.settings.criteria);
  if (!own.settings.noise.empty() && !own.settings.criteria.tolerance.is_auto())
    top.refuse(*top.find("noise"), "noise", "cannot stand beside a limit");
  return own.settings;
}

// Limits for each slice hold only along the dimension that the policy names.
void check_slices(const Settings& settings, const std::string& by) {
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

}  // namespace

void read_policy(Arguments& arguments) {
  Settings& settings = arguments.settings;
  const toml::table table = parse(settings.policy_path);
  Section top(table, settings.policy_path);
  top.read("version", "1; a later version needs a later repdiff", [](const toml::node& node) {
    return count_in(node) == "1" ? std::optional(1) : std::nullopt;
  });
  const Settings own = read_top_keys(top, arguments);
  read_file_settings(top, settings);
  read_rules(top, settings);
  check_slices(settings, own.by);
  top.refuse_other_keys();
}

}  // namespace repdiff
