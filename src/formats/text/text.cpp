#include "formats/text/text.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "formats/io/vocabulary.h"
#include "formats/text/column.h"
#include "formats/text/names.h"
#include "formats/text/parse.h"
#include "model/inner_name.h"
#include "model/text.h"

namespace repdiff {
namespace {

using namespace text;

bool is_among(std::string_view extension, std::string_view between_blanks) {
  return !extension.empty() &&
         between_blanks.find(" " + std::string(extension) + " ") != std::string_view::npos;
}

constexpr std::string_view kPrinted = " txt csv tsv log ";
constexpr std::string_view kStructured = " json jsonl toml ini cfg conf nml namelist ";
constexpr std::string_view kIndented = " yaml yml ";

// Throws NotText for source code, where even 1.0 is not 1.0d0.
Layout own_layout(const InputFile& file, std::string_view start, const LineFilter& filter) {
  const std::filesystem::path path = lower_case(inner_name(file.name()));
  const std::string extension = path.extension().string().erase(0, 1);
  if (is_among(extension, " c cc cpp cxx cu h hpp f f77 f90 f95 f03 f08 for jl py sh "))
    throw NotText("it is source code, in which every byte counts");
  if (is_among(extension, kIndented)) return {.syntax = Syntax::indented};
  if (is_among(extension, kStructured) || path.stem() == "namelist")
    return {.syntax = Syntax::structured};
  return find_layout(start, filter, extension == "tsv");
}

using Header = std::vector<Name>;

std::string row_pattern(std::size_t columns) {
  std::string pattern;
  while (pattern.size() < 2 * columns) pattern.append(kFieldMark) += ' ';
  return pattern;
}

// Adds a header, and gives the earlier ones whose tables its rows may continue. A warning can look
// like a header, but has no name in common with one.
std::vector<Header> add_header(std::vector<Header>& earlier, const Header& header) {
  std::vector<Header> continued = earlier;
  std::erase_if(continued, [&](const Header& other) {
    return std::ranges::find_first_of(other, header, {}, &Name::own, &Name::own) != other.end();
  });
  constexpr std::size_t kMostHeaders = 16;
  if (!header.empty() && header.size() <= kMostFields) earlier.push_back(header);
  if (earlier.size() > kMostHeaders) earlier.erase(earlier.begin() + kMostHeaders / 2);
  return continued;
}

class Lister {
 public:
  Lister(std::shared_ptr<const Store> store, const Layout& layout, bool keeps_digits)
      : store_(std::move(store)), layout_(layout), keeps_digits_(keeps_digits) {}

  Dataset list(Parsed parsed) {
    std::vector<LineGroup>& all = parsed.groups;
    dataset_.format = "text";
    dataset_.keep_order = true;
    dataset_.has_header = !layout_.names.empty();
    dataset_.left_out.lines = parsed.ignored_lines;
    const auto take = [&](std::size_t i) {
      return Column{store_, std::make_shared<const LineGroup>(std::move(all[i]))};
    };
    // Without a header, blocks of rows under different headings are no table.
    const bool has_blocks =
        layout_.names.empty() && std::ranges::count(all, kRowMark, &LineGroup::pattern) > 1;
    std::set<std::optional<std::string>> before_lists;
    for (const LineGroup& group : all) {
      if (group.heading.in_brackets && group.heading.line) before_lists.insert(group.heading.line);
    }
    for (std::size_t i = kRowsGroup; i < all.size(); ++i) {
      const bool is_count = all[i].traits == std::vector<Traits>{kInteger} &&
                            !all[i].heading.in_brackets &&
                            before_lists.contains(all[i].heading.line);
      i == kRowsGroup && !has_blocks ? add_table(take(i)) : add_fields(take(i), is_count);
    }
    // It is named last, since columns are matched by their names, but it is listed first.
    add_words(take(kWordsGroup));
    std::vector<Variable>& variables = dataset_.variables;
    std::vector<std::string> unique = unique_names(names_);
    for (std::size_t i = 0; i < unique.size(); ++i) {
      if (unique[i] != names_[i].own) variables[i].aliases.push_back(names_[i].own);
      if (metadata_kind(names_[i].own, Named::column) == MetadataKind::definition)
        variables[i].role = Role::definition;
      variables[i].name = std::move(unique[i]);
    }
    if (dataset_.implied.empty())
      std::rotate(variables.begin(), variables.end() - 1, variables.end());
    if (!layout_.ambiguous_cell.empty()) {
      dataset_.notes.push_back("the comma in \"" + layout_.ambiguous_cell +
                               "\" may mark decimals or thousands, so such cells count as words");
    }
    return std::move(dataset_);
  }

 private:
  void add(Variable variable, Name name) {
    dataset_.variables.push_back(std::move(variable));
    names_.push_back(std::move(name));
  }

  void add_words(const Column& column) {
    Variable words = words_variable(column);
    words.name = "words";
    words.key = kHeaderMark;  // so that it never pairs with a column of that name
    dataset_.has_other_lines = (column.group->traits.front() & kLogLine) != 0;
    const bool only_table = !dataset_.variables.empty() && column.group->traits.front() == 0;
    if (only_table) return dataset_.implied.push_back(std::move(words));
    add(std::move(words), {"words"});
  }

  void add_table(Column column) {
    Header header;
    for (const std::string& name : layout_.names) header.push_back({name});
    add_header(headers_[row_pattern(layout_.width)], header);
    for (; column.index < layout_.width; ++column.index) {
      const std::string name = layout_.names.empty() ? "" : layout_.names[column.index];
      const bool has_units = !layout_.units.empty() &&
                             layout_.units[column.index].find_first_not_of(", ") != name.npos;
      // A delimiter at the end of each line makes an empty column without a name.
      if (name.empty() && !has_units && column.group->traits[column.index] == kEmpty) continue;
      if (layout_.width == 1 && name.empty()) split_off_counts(column, "", {"column 1"});
      Variable variable = variable_of(column, keeps_digits_);
      if (!layout_.units.empty())
        variable.required_attributes =
            std::make_shared<Properties>(Properties{{"units", layout_.units[column.index]}});
      add(std::move(variable),
          {name.empty() ? "column " + std::to_string(column.index + 1) : name});
    }
  }

  // Beside small values, a count would swamp the norm.
  void split_off_counts(Column& column, const std::string& key, const Name& name) {
    column.list_length = length_of_lists(column);
    if (column.list_length == 0) return;
    Column counts = column;
    counts.takes_counts = true;
    add(variable_of(counts, keeps_digits_), {"count", name.own});
    dataset_.variables.back().key = key;
  }

  void add_fields(Column column, bool is_count) {
    const LineGroup& group = *column.group;
    const std::size_t columns = group.traits.size();
    std::string pattern = group.pattern;
    if (const std::size_t fields = std::ranges::count(pattern, kFieldMark.front());
        fields > kMostFields) {
      column.cells_per_line = fields;
      pattern.resize(pattern.find(kFieldMark) + 1);
    } else if (pattern == kRowMark) {
      pattern = row_pattern(columns);
    }
    Tokens heading;
    heading.split(group.heading.line.value_or(""));
    const std::string title = first_phrase(heading.pattern);
    std::vector<Name> names = header_names(group.heading.line.value_or(""), columns);
    const bool has_header = !names.empty() && !is_count;
    if (!has_header) names.clear();
    const std::vector<Header> continued = add_header(headers_[pattern], names);
    if (!has_header) names = is_count ? std::vector<Name>{{"count"}} : field_names(pattern);
    // A pattern may be megabytes long. If two should ever share a hash, `words` tells them apart.
    const std::string key =
        std::to_string(std::hash<std::string>()(group.key)) + std::string(kFieldMark);
    for (; column.index < columns; ++column.index) {
      Name& name = names[column.index];
      if (!title.empty() && title != name.own) name.line = title;
      if (columns == 1) split_off_counts(column, key, name);
      Variable variable = variable_of(column, keeps_digits_);
      variable.key = key + std::to_string(column.index);
      // The line may continue a table after a warning, or be a short row of a table.
      if (!has_header && !title.empty()) variable.aliases = {title};
      for (const Header& header : continued) variable.aliases.push_back(header[column.index].own);
      if (!has_header && group.key != group.pattern && columns <= layout_.width &&
          layout_.width <= kMostFields)
        variable.aliases.insert(variable.aliases.end(), layout_.names.begin(), layout_.names.end());
      add(std::move(variable), std::move(name));
    }
  }

  std::shared_ptr<const Store> store_;
  const Layout& layout_;
  bool keeps_digits_;
  Dataset dataset_;
  std::vector<Name> names_;
  // The headers so far, for each pattern of numbers.
  std::map<std::string, std::vector<Header>> headers_;
};

}  // namespace

bool looks_like_text(const InputFile& file, std::string_view extension, const RawLayout& raw) {
  const std::string start = file.read_some(0, std::size_t{1} << 14);
  const bool named = is_among(extension, kPrinted) || is_among(extension, kStructured) ||
                     is_among(extension, kIndented);
  if (starts_as_utf16(start)) return named || !raw.type;
  if (start.empty()) return false;
  if (has_control_bytes(start)) {
    // If only later lines are binary, the file counts as text, so that the error names the line.
    return named && !raw.type && !has_control_bytes(start.substr(0, start.find('\n')));
  }
  if (named) return true;
  // Bytes can be anything, but an array of wider numbers does not happen to be lines of text.
  if (raw.type) {
    return raw.type->size > 1 && !raw.shape && raw.offset == 0 && start.size() > 8 &&
           is_utf8(start) && file.read_some(file.size() - 1, 1) == "\n";
  }
  const auto beyond_ascii = std::ranges::count_if(start, [](char c) { return (c & 0x80) != 0; });
  return (8 * beyond_ascii <= std::ssize(start) && start.find('\n') != std::string::npos) ||
         is_utf8(start);
}

TextFile::TextFile(std::shared_ptr<const InputFile> file, ReadOptions options)
    : file_(std::move(file)), options_(std::move(options)) {}

Dataset TextFile::read() { return read_as(nullptr); }

std::optional<Dataset> TextFile::read_like(const TextFile& model) {
  if (are_alike(*model.layout_, *layout_)) return std::nullopt;
  return read_as(&model);
}

NextLine TextFile::lines() const {
  struct Walk {
    explicit Walk(const TextFile& text) : source(text.file_), filter(text.options_) {}

    Source source;
    LineFilter filter;
    std::string piece;
    Lines lines{""};
    std::size_t pieces = 0;
    std::uint64_t number = 0;
  };
  return [walk = std::make_shared<Walk>(*this)]() -> NextLine::result_type {
    while (true) {
      while (const std::optional<std::string_view> line = walk->lines.next()) {
        ++walk->number;
        if (!walk->filter.drops(*line)) return std::pair(*line, walk->number);
      }
      if (walk->pieces == walk->source.piece_count()) return std::nullopt;
      walk->lines = Lines(walk->piece = walk->source.piece(walk->pieces++));
    }
  };
}

Dataset TextFile::read_as(const TextFile* model) {
  Source source(file_);
  const LineFilter filter(options_);
  const std::string start = source.piece(0);
  Layout layout = model != nullptr ? layout_like(*model->layout_, start, filter)
                                   : own_layout(*file_, start, filter);
  layout.blank_lines_are_rows =
      layout.width == 1 && lower_case(inner_name(file_->name())).ends_with(".csv");
  layout_ = std::make_shared<const Layout>(std::move(layout));
  if (layout_->width > kMostFields) source.enlarge_pieces();
  if (layout_->has_broken_rows) source.join_pieces();
  const auto store = std::make_shared<Store>(std::move(source));
  return Lister(store, *layout_, options_.keeps_digits).list(parse(*store, *layout_, options_));
}

}  // namespace repdiff
