#include "formats/text/parse.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <exception>
#include <unordered_map>
#include <utility>

#include "formats/text/text.h"
#include "model/numeral.h"

namespace repdiff::text {
namespace {

constexpr std::size_t kMaxColumns = 100'000;
constexpr std::size_t kMaxPatternBytes = std::size_t{64} << 20;
constexpr std::size_t kMaxBlocks = std::size_t{1} << 22;

// The key leaves out the heading's numbers, so that the blocks of all steps form one group.
std::string key_of(const Heading& heading, Syntax syntax) {
  Tokens tokens;
  tokens.split(heading.line.value_or(""), syntax);
  return (heading.in_brackets ? "\n(" : "\n") + tokens.pattern;
}

class PieceParser {
 public:
  PieceParser(const Layout& layout, std::vector<Batch>& batches)
      : layout_(layout), batches_(batches) {
    start_batch("", 1);
    start_batch(std::string(kRowMark), layout.width);
    if (layout.dialect.fields_only) batches_.back().heading.emplace();
  }

  // Lines are numbered within their piece.
  void add(std::string_view line, std::uint32_t number, bool in_first_piece) {
    number_ = number;
    if (layout_.syntax != Syntax::printed && strings_.holds_string(line, layout_.syntax)) {
      set_heading(line);
      return add_words("\" " + std::string(line) + " ");
    }
    const char delimiter = layout_.dialect.delimiter;
    const bool above_header = in_first_piece && number < layout_.header_line;
    if (is_blank_line(line) && (delimiter != '\t' || line.find('\t') == line.npos))
      return add_empty_row_if(layout_.blank_lines_are_rows && !above_header);
    if (layout_.width == 0 && delimiter == ' ') return add_to_log(line);
    if (in_first_piece && add_to_header(line)) return;
    if (is_comment(line) || !cells_.split(line, layout_.dialect)) return add_to_log(line);

    const bool has_width = cells_.all().size() == layout_.width;
    // A spreadsheet's blank row, or the way pandas writes one of missing values.
    if (cells_.are_empty() && cells_.all().size() > 1)
      return add_empty_row_if(has_width && !above_header);
    const bool in_heading = in_first_piece && number <= layout_.heading_lines;
    if (!in_heading && (has_width || delimiter != ' ')) cells_.respell_numbers(layout_.dialect);
    if (!in_heading && has_width) {
      if (!rows_) rows_ = batch_for(std::string(kRowMark), layout_.width, true);
      add_cells(batches_[*rows_], cells_.all());
      add_words(kRowMark);
    } else if (delimiter == ' ') {
      add_to_log(line);
    } else {
      add_to_log(cells_.joined(layout_.dialect));
    }
  }

  // The rows of empty cells since the last other line.
  std::size_t empty_rows() const { return empty_rows_; }
  Heading heading() const {
    return {heading_ ? std::optional<std::string>(*heading_) : std::nullopt, in_brackets_};
  }
  bool is_within_string() const { return strings_.is_open(); }

 private:
  // Returns whether the line belongs to the header.
  bool add_to_header(std::string_view line) {
    if (number_ == 1 && names_delimiter(line)) return true;
    if (number_ < layout_.header_line || number_ > layout_.header_line + layout_.units_lines)
      return false;
    if (number_ == layout_.header_line) set_heading(line);
    add_words(number_ == layout_.header_line ? kHeaderMark : kUnitsMark);
    return true;
  }

  void add_empty_row_if(bool is_in_table) {
    if (is_in_table) add_words(kEmptyRowMark);
  }

  void add_to_log(std::string_view line) {
    tokens_.split(line, layout_.syntax);
    if (tokens_.pattern.empty()) return;
    add_words(tokens_.pattern);
    batches_[kWordsGroup].traits.front() |= kLogLine;
    const std::string& pattern = tokens_.pattern;
    const std::size_t fields = tokens_.fields.size();
    if (fields > 0) {
      add_cells(
          batches_[batch_for(pattern, fields > kMostFields ? 1 : fields, !tokens_.has_letters)],
          tokens_.fields);
    }
    // Units under a header are no heading, and nor is a comment between rows.
    const bool is_units =
        fields == 0 && (pattern.find(") ( ") != line.npos || pattern.find("] [ ") != line.npos) &&
        pattern.find_first_of("([") == 0;
    if (tokens_.has_letters && !is_units && (layout_.width == 0 || !is_comment(line))) {
      set_heading(line);
    } else if (pattern.size() == 2 && pattern.find_first_of("([{") == 0) {
      set_heading(heading_, true);
    }
  }

  void set_heading(std::optional<std::string_view> line, bool in_brackets = false) {
    if (layout_.dialect.delimiter != ' ') return;
    heading_ = line;
    in_brackets_ = in_brackets;
    heading_key_.clear();
    if (layout_.dialect.fields_only) rows_.reset();
  }

  std::size_t batch_for(const std::string& pattern, std::size_t columns, bool needs_heading) {
    if (needs_heading && heading_key_.empty()) heading_key_ = key_of(heading(), layout_.syntax);
    const auto [known, is_new] = indices_.try_emplace(
        needs_heading ? key_.assign(pattern).append(heading_key_) : pattern, batches_.size());
    if (is_new) start_batch(pattern, columns);
    if (is_new && needs_heading) batches_.back().heading = heading();
    return known->second;
  }

  void start_batch(const std::string& pattern, std::size_t columns) {
    batches_.push_back({.pattern = pattern,
                        .columns = std::vector<std::string>(columns),
                        .traits = std::vector<Traits>(columns)});
  }

  void add_words(std::string_view pattern) {
    Batch& words = batches_[kWordsGroup];
    words.lines.push_back(number_);
    words.columns.front().append(pattern).push_back('\n');
    if (pattern == kEmptyRowMark) {
      ++empty_rows_;
    } else if (std::exchange(empty_rows_, 0) > 0 ||
               (pattern != kRowMark && pattern != kHeaderMark)) {
      words.traits.front() |= kWord;
    }
  }

  void add_cells(Batch& batch, const std::vector<std::string_view>& cells) const {
    batch.lines.push_back(number_);
    const bool shared = batch.columns.size() == 1;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (layout_.syntax == Syntax::printed) {
        batch.add(shared ? 0 : i, cells[i]);
      } else {
        batch.add(shared ? 0 : i, in_full(cells[i]));
      }
    }
  }

  const Layout& layout_;
  std::vector<Batch>& batches_;
  std::unordered_map<std::string, std::size_t> indices_;
  std::uint32_t number_ = 0;
  std::size_t empty_rows_ = 0;
  // The batch for the next row, if that is known.
  std::optional<std::size_t> rows_ = kRowsGroup;
  std::optional<std::string_view> heading_;
  bool in_brackets_ = false;
  std::string heading_key_;
  std::string key_;
  UnquotedStrings strings_;
  Cells cells_;
  Tokens tokens_;
};

struct ParsedPiece {
  std::vector<Batch> batches;
  std::size_t last_empty_rows = 0;
  Heading last_heading;
  std::uint64_t ignored_lines = 0;
  std::exception_ptr failure;
  // Within the piece; 0 if no line is to blame.
  std::uint32_t failed_line = 0;
};

class Parser {
 public:
  Parser(Store& store, const Layout& layout, const ReadOptions& options)
      : store_(store), layout_(layout), options_(options) {
    group_for({.pattern = "", .traits = {0}});
    group_for({.pattern = std::string(kRowMark), .traits = std::vector<Traits>(layout.width)});
  }

  Parsed run() {
    const std::size_t count = store_.source().piece_count();
    const auto at_once = 4 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
    for (std::size_t first = 0; first < count; first += at_once) {
      std::vector<ParsedPiece> parsed(std::min(at_once, count - first));
      // Isolated, or a waiting thread would start on another file and hold both in memory.
      tbb::this_task_arena::isolate([&] {
        tbb::parallel_for(std::size_t{0}, parsed.size(),
                          [&](std::size_t i) { parsed[i] = parse_piece(first + i); });
      });
      for (std::size_t i = 0; i < parsed.size(); ++i) merge(first + i, parsed[i]);
    }
    // Spreadsheets pad a table with empty rows, and dropping those at its end moves no other row.
    groups_[kWordsGroup].line_count -= last_empty_rows_;
    return {std::move(groups_), ignored_lines_};
  }

 private:
  ParsedPiece parse_piece(std::size_t piece) const {
    ParsedPiece parsed;
    try {
      const std::string bytes = store_.source().piece(piece);
      const bool is_damaged = has_control_bytes(bytes);
      const LineFilter filter(options_);
      PieceParser parser(layout_, parsed.batches);
      Lines lines(bytes);
      const bool has_rows = layout_.width > 0 && layout_.dialect.delimiter != ' ';
      while (const auto line = has_rows ? lines.next_row() : lines.next()) {
        parsed.failed_line = lines.number();
        if (is_damaged && has_control_bytes(*line)) throw NotText("it holds binary data");
        if (filter.drops(*line)) {
          ++parsed.ignored_lines;
        } else {
          parser.add(*line, lines.number(), piece == 0);
        }
      }
      if (parser.is_within_string() && piece + 1 < store_.source().piece_count())
        throw NotText("it is too long for its string of several lines");
      parsed.last_heading = parser.heading();
      parsed.failed_line = 0;
      parsed.last_empty_rows = parser.empty_rows();
      store_.keep(piece, lines.count(), parsed.batches);
    } catch (...) {
      parsed.failure = std::current_exception();
    }
    return parsed;
  }

  // In the file's order, so that neither the groups nor a failure depends on the threads.
  void merge(std::size_t piece, const ParsedPiece& parsed) {
    if (parsed.failure) rethrow(piece, parsed);
    if (parsed.batches[kWordsGroup].lines.size() > parsed.last_empty_rows &&
        std::exchange(last_empty_rows_, 0) > 0) {
      groups_[kWordsGroup].traits.front() |= kWord;
    }
    last_empty_rows_ += parsed.last_empty_rows;
    for (const Batch& batch : parsed.batches) {
      if (batch.lines.empty()) continue;
      LineGroup& group = group_for(batch);
      group.blocks.push_back({group.line_count, static_cast<std::uint32_t>(piece), batch.kept_at});
      group.line_count += batch.lines.size();
      for (std::size_t i = 0; i < batch.traits.size(); ++i) group.traits[i] |= batch.traits[i];
      if (++blocks_ > kMaxBlocks) throw NotText("it is too long for so many kinds of line");
    }
    heading_ = in_full_file(parsed.last_heading);
    ignored_lines_ += parsed.ignored_lines;
  }

  Heading in_full_file(const Heading& in_piece) const {
    if (in_piece.line) return in_piece;
    return {heading_.line, heading_.in_brackets || in_piece.in_brackets};
  }

  [[noreturn]] void rethrow(std::size_t piece, const ParsedPiece& parsed) const {
    if (parsed.failed_line == 0) std::rethrow_exception(parsed.failure);
    const std::string line = std::to_string(store_.lines_before(piece) + parsed.failed_line);
    try {
      std::rethrow_exception(parsed.failure);
    } catch (const NotText& error) {
      throw NotText(std::string(error.what()) + " in line " + line);
    } catch (const Error& error) {
      throw Error("line " + line + ": " + error.what());
    }
  }

  LineGroup& group_for(const Batch& batch) {
    const Heading heading = batch.heading ? in_full_file(*batch.heading) : Heading();
    const std::string key = batch.pattern + (batch.heading ? key_of(heading, layout_.syntax) : "");
    // The table is the first block of rows, and those under the same heading.
    if (batch.pattern == kRowMark && groups_.size() > kRowsGroup &&
        groups_[kRowsGroup].blocks.empty()) {
      indices_[key] = kRowsGroup;
      groups_[kRowsGroup].heading = heading;
      groups_[kRowsGroup].key = key;
    }
    const auto [known, is_new] = indices_.try_emplace(key, groups_.size());
    if (is_new) {
      groups_.push_back(
          {.pattern = batch.pattern, .traits = batch.traits, .heading = heading, .key = key});
      columns_ += batch.traits.size();
      pattern_bytes_ += key.size();
      if (pattern_bytes_ > kMaxPatternBytes)
        throw NotText("its kinds of line have more than 64 MiB of words");
      if (columns_ > kMaxColumns) {
        throw NotText(
            "it would have more than 100,000 variables; --ignore-lines leaves out lines whose "
            "words keep changing");
      }
    }
    return groups_[known->second];
  }

  Store& store_;
  const Layout& layout_;
  const ReadOptions& options_;
  std::vector<LineGroup> groups_;
  std::unordered_map<std::string, std::size_t> indices_;
  std::size_t columns_ = 0;
  std::size_t blocks_ = 0;
  std::size_t last_empty_rows_ = 0;
  std::size_t pattern_bytes_ = 0;
  std::uint64_t ignored_lines_ = 0;
  Heading heading_;
};

}  // namespace

Parsed parse(Store& store, const Layout& layout, const ReadOptions& options) {
  return Parser(store, layout, options).run();
}

}  // namespace repdiff::text
