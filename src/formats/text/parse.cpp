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

class PieceParser {
 public:
  PieceParser(const Layout& layout, std::vector<Batch>& batches)
      : layout_(layout), batches_(batches) {
    start_batch("", 1);
    start_batch(std::string(kRowMark), layout.width);
  }

  // Lines are numbered within their piece.
  void add(std::string_view line, std::uint32_t number, bool in_first_piece) {
    number_ = number;
    const char delimiter = layout_.dialect.delimiter;
    const bool above_header = in_first_piece && number < layout_.header_line;
    if (is_blank_line(line) && (delimiter != '\t' || line.find('\t') == line.npos))
      return add_empty_row_if(layout_.blank_lines_are_rows && !above_header);
    if (layout_.width == 0 && delimiter == ' ') return add_to_log(line);
    if (in_first_piece) {
      if (number == 1 && names_delimiter(line)) return;
      if (number == layout_.header_line) return add_words(kHeaderMark);
      if (number > layout_.header_line && number <= layout_.header_line + layout_.units_lines)
        return add_words(kUnitsMark);
    }
    if (is_comment(line) || !cells_.split(line, layout_.dialect)) return add_to_log(line);

    const bool has_width = cells_.all().size() == layout_.width;
    // A spreadsheet's blank row, or the way pandas writes one of missing values.
    if (cells_.are_empty() && cells_.all().size() > 1)
      return add_empty_row_if(has_width && !above_header);
    const bool in_heading = in_first_piece && number <= layout_.heading_lines;
    if (!in_heading && (has_width || delimiter != ' ')) cells_.respell_numbers(layout_.dialect);
    if (!in_heading && has_width) {
      add_cells(batches_[kRowsSeries], cells_.all());
      add_words(kRowMark);
    } else if (delimiter == ' ') {
      add_to_log(line);
    } else {
      add_to_log(cells_.joined(layout_.dialect));
    }
  }

  // The rows of empty cells since the last other line.
  std::size_t empty_rows() const { return empty_rows_; }

 private:
  void add_empty_row_if(bool is_in_table) {
    if (is_in_table) add_words(kEmptyRowMark);
  }

  void add_to_log(std::string_view line) {
    tokens_.split(line, layout_.syntax);
    if (tokens_.pattern.empty()) return;
    add_words(tokens_.pattern);
    const std::size_t fields = tokens_.fields.size();
    if (fields == 0) return;
    const auto [known, is_new] = indices_.try_emplace(tokens_.pattern, batches_.size());
    if (is_new) start_batch(tokens_.pattern, fields > kMostFields ? 1 : fields);
    add_cells(batches_[known->second], tokens_.fields);
  }

  void start_batch(const std::string& pattern, std::size_t columns) {
    batches_.push_back({.pattern = pattern,
                        .columns = std::vector<std::string>(columns),
                        .traits = std::vector<Traits>(columns)});
  }

  void add_words(std::string_view pattern) {
    Batch& words = batches_[kWordsSeries];
    words.lines.push_back(number_);
    words.columns.front().append(pattern).push_back('\n');
    if (pattern == kEmptyRowMark) {
      ++empty_rows_;
    } else if (std::exchange(empty_rows_, 0) > 0 ||
               (pattern != kRowMark && pattern != kHeaderMark)) {
      words.traits.front() = kWord;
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
  Cells cells_;
  Tokens tokens_;
};

struct ParsedPiece {
  std::vector<Batch> batches;
  std::size_t last_empty_rows = 0;
  std::exception_ptr failure;
  // Within the piece; 0 if no line is to blame.
  std::uint32_t failed_line = 0;
};

class Parser {
 public:
  Parser(Store& store, const Layout& layout, const std::vector<std::string>& ignore_lines)
      : store_(store), layout_(layout), ignore_lines_(ignore_lines) {
    series_for({.pattern = "", .traits = {0}});
    series_for({.pattern = std::string(kRowMark), .traits = std::vector<Traits>(layout.width)});
  }

  std::vector<Series> run() {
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
    // Spreadsheets pad a table with them, and at its end they displace nothing.
    series_[kWordsSeries].line_count -= last_empty_rows_;
    return std::move(series_);
  }

 private:
  ParsedPiece parse_piece(std::size_t piece) const {
    ParsedPiece parsed;
    try {
      const std::string bytes = store_.source().piece(piece);
      const bool is_damaged = has_control_bytes(bytes);
      const LineFilter filter(ignore_lines_);
      PieceParser parser(layout_, parsed.batches);
      Lines lines(bytes);
      const bool has_rows = layout_.width > 0 && layout_.dialect.delimiter != ' ';
      while (const auto line = has_rows ? lines.next_row() : lines.next()) {
        parsed.failed_line = lines.number();
        if (is_damaged && has_control_bytes(*line)) throw NotText("it holds binary data");
        if (!filter.drops(*line)) parser.add(*line, lines.number(), piece == 0);
      }
      parsed.failed_line = 0;
      parsed.last_empty_rows = parser.empty_rows();
      store_.keep(piece, lines.count(), parsed.batches);
    } catch (...) {
      parsed.failure = std::current_exception();
    }
    return parsed;
  }

  // In the file's order, so that neither the series nor a failure depends on the threads.
  void merge(std::size_t piece, const ParsedPiece& parsed) {
    if (parsed.failure) rethrow(piece, parsed);
    if (parsed.batches[kWordsSeries].lines.size() > parsed.last_empty_rows &&
        std::exchange(last_empty_rows_, 0) > 0) {
      series_[kWordsSeries].traits.front() = kWord;
    }
    last_empty_rows_ += parsed.last_empty_rows;
    for (const Batch& batch : parsed.batches) {
      if (batch.lines.empty()) continue;
      Series& series = series_for(batch);
      series.blocks.push_back(
          {series.line_count, static_cast<std::uint32_t>(piece), batch.kept_at});
      series.line_count += batch.lines.size();
      for (std::size_t i = 0; i < batch.traits.size(); ++i) series.traits[i] |= batch.traits[i];
      if (++blocks_ > kMaxBlocks) throw NotText("it is too long for so many kinds of line");
    }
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

  Series& series_for(const Batch& batch) {
    const auto [known, is_new] = indices_.try_emplace(batch.pattern, series_.size());
    if (is_new) {
      series_.push_back({batch.pattern, batch.traits});
      columns_ += batch.traits.size();
      pattern_bytes_ += batch.pattern.size();
      if (pattern_bytes_ > kMaxPatternBytes)
        throw NotText("its kinds of line have more than 64 MiB of words");
      if (columns_ > kMaxColumns) {
        throw NotText(
            "it would have more than 100,000 variables; --ignore-lines leaves out lines whose "
            "words keep changing");
      }
    }
    return series_[known->second];
  }

  Store& store_;
  const Layout& layout_;
  const std::vector<std::string>& ignore_lines_;
  std::vector<Series> series_;
  std::unordered_map<std::string, std::size_t> indices_;
  std::size_t columns_ = 0;
  std::size_t blocks_ = 0;
  std::size_t last_empty_rows_ = 0;
  std::size_t pattern_bytes_ = 0;
};

}  // namespace

std::vector<Series> parse(Store& store, const Layout& layout,
                          const std::vector<std::string>& ignore_lines) {
  return Parser(store, layout, ignore_lines).run();
}

}  // namespace repdiff::text
