#include "formats/text/text.h"

#include <algorithm>
#include <filesystem>

#include "formats/text/column.h"
#include "formats/text/names.h"
#include "formats/text/parse.h"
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
  const std::filesystem::path path = lower_case(file.name());
  const std::string extension = path.extension().string().erase(0, 1);
  if (is_among(extension, " c cc cpp cxx cu h hpp f f77 f90 f95 f03 f08 for jl py sh "))
    throw NotText("it is source code, in which every byte counts");
  if (is_among(extension, kIndented)) return {.syntax = Syntax::indented};
  if (is_among(extension, kStructured) || path.stem() == "namelist")
    return {.syntax = Syntax::structured};
  return find_layout(start, filter, extension == "tsv");
}

class Lister {
 public:
  Lister(std::shared_ptr<const Store> store, const Layout& layout, bool keeps_digits)
      : store_(std::move(store)), layout_(layout), keeps_digits_(keeps_digits) {}

  Contents list(std::vector<Series> all) {
    contents_.format = "text";
    contents_.keep_order = true;
    const auto take = [&](std::size_t i) {
      return Column{store_, std::make_shared<const Series>(std::move(all[i]))};
    };
    add_table(take(kRowsSeries));
    for (std::size_t i = kRowsSeries + 1; i < all.size(); ++i) add_fields(take(i));
    // It is named last, since columns are matched by their names, but it is listed first.
    add_words(take(kWordsSeries));
    std::vector<Variable>& variables = contents_.variables;
    std::vector<std::string> unique = unique_names(names_);
    for (std::size_t i = 0; i < unique.size(); ++i) variables[i].name = std::move(unique[i]);
    if (contents_.implied.empty())
      std::rotate(variables.begin(), variables.end() - 1, variables.end());
    if (!layout_.ambiguous_cell.empty()) {
      contents_.notes.push_back("the comma in \"" + layout_.ambiguous_cell +
                                "\" may mark decimals or thousands, so such cells count as words");
    }
    return std::move(contents_);
  }

 private:
  void add(Variable variable, Name name) {
    contents_.variables.push_back(std::move(variable));
    names_.push_back(std::move(name));
  }

  void add_words(const Column& column) {
    Variable words = words_variable(column);
    words.name = "words";
    words.key = kHeaderMark;  // so that it never pairs with a column of that name
    const bool only_table = !contents_.variables.empty() && column.series->traits.front() == 0;
    if (only_table) return contents_.implied.push_back(std::move(words));
    add(std::move(words), {"words"});
  }

  void add_table(Column column) {
    for (; column.index < layout_.width; ++column.index) {
      const std::string name = layout_.names.empty() ? "" : layout_.names[column.index];
      const bool has_units = !layout_.units.empty() &&
                             layout_.units[column.index].find_first_not_of(", ") != name.npos;
      // As a delimiter at the end of each line makes one.
      if (name.empty() && !has_units && column.series->traits[column.index] == kEmpty) continue;
      Variable variable = variable_of(column, keeps_digits_);
      if (!layout_.units.empty())
        variable.meaning =
            std::make_shared<Properties>(Properties{{"units", layout_.units[column.index]}});
      add(std::move(variable),
          {name.empty() ? "column " + std::to_string(column.index + 1) : name});
    }
  }

  void add_fields(Column column) {
    const Series& series = *column.series;
    std::string_view pattern = series.pattern;
    if (const std::size_t fields = std::ranges::count(pattern, kFieldMark.front());
        fields > kMostFields) {
      column.cells_per_line = fields;
      pattern = pattern.substr(0, pattern.find(kFieldMark) + 1);
    }
    std::vector<Name> names = field_names(pattern);
    // A pattern may be megabytes long. If two should ever share a hash, `words` tells them apart.
    const std::string key = std::to_string(std::hash<std::string>()(series.pattern));
    for (; column.index < series.traits.size(); ++column.index) {
      Variable variable = variable_of(column, keeps_digits_);
      variable.key = key + std::string(kFieldMark) + std::to_string(column.index);
      add(std::move(variable), std::move(names[column.index]));
    }
  }

  std::shared_ptr<const Store> store_;
  const Layout& layout_;
  bool keeps_digits_;
  Contents contents_;
  std::vector<Name> names_;
};

}  // namespace

bool looks_like_text(const InputFile& file, std::string_view extension, const RawLayout& raw) {
  const std::string start = file.read_some(0, std::size_t{1} << 14);
  const bool named = is_among(extension, kPrinted) || is_among(extension, kStructured) ||
                     is_among(extension, kIndented);
  if (starts_as_utf16(start)) return named || !raw.type;
  if (start.empty()) return false;
  if (has_control_bytes(start)) {
    // So that the damage is named, if it is text that went wrong later.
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

Contents TextFile::read() { return read_as(nullptr); }

std::optional<Contents> TextFile::read_like(const TextFile& model) {
  if (are_alike(*model.layout_, *layout_)) return std::nullopt;
  return read_as(&model);
}

Contents TextFile::read_as(const TextFile* model) {
  Source source(file_);
  const LineFilter filter(options_.ignore_lines);
  const std::string start = source.piece(0);
  Layout layout = model != nullptr ? layout_like(*model->layout_, start, filter)
                                   : own_layout(*file_, start, filter);
  layout.blank_lines_are_rows = layout.width == 1 && lower_case(file_->name()).ends_with(".csv");
  layout_ = std::make_shared<const Layout>(std::move(layout));
  if (layout_->width > kMostFields) source.enlarge_pieces();
  if (layout_->has_broken_rows) source.join_pieces();
  const auto store = std::make_shared<Store>(std::move(source));
  return Lister(store, *layout_, options_.keeps_digits)
      .list(parse(*store, *layout_, options_.ignore_lines));
}

}  // namespace repdiff
