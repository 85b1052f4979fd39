#include "formats/fortran/fortran.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formats/fortran/records.h"
#include "model/text.h"

namespace repdiff {
namespace {

using fortran::Record;

// Each variable costs memory and a row of the report. More records are folded.
constexpr std::size_t kMaxVariables = 65536;
constexpr std::size_t kMaxPattern = 1024;

ReadBytes record_reader(std::shared_ptr<const InputFile> file, Record record) {
  return [file = std::move(file), record = std::make_shared<const Record>(std::move(record))](
             std::uint64_t offset, std::span<std::byte> into) {
    const std::vector<Record::Part>& parts = record->parts;
    auto part = std::ranges::upper_bound(parts, offset, {}, &Record::Part::in_record) - 1;
    for (; !into.empty(); ++part) {
      const std::uint64_t end = part + 1 == parts.end() ? record->size : part[1].in_record;
      const auto piece = into.first(std::min<std::uint64_t>(into.size(), end - offset));
      file->read(part->in_file + offset - part->in_record, piece);
      into = into.subspan(piece.size());
      offset = end;
    }
  };
}

// After `start` records, the lengths repeat with this period.
struct Pattern {
  std::size_t start;
  std::size_t period;
};

[[noreturn]] void refuse_irregular() {
  throw Error(
      "it has more than 65,536 records, and their lengths do not repeat; to compare it as one raw "
      "array, markers and all, give its --shape");
}

Pattern pattern_of(const std::vector<Record>& records) {
  for (std::size_t period = 1; period <= kMaxPattern; ++period) {
    std::size_t start = records.size() - period;
    while (start > 0 && records[start - 1].size == records[start - 1 + period].size) --start;
    if (start <= kMaxPattern) return {start, period};
  }
  refuse_irregular();
}

class Lister {
 public:
  Lister(const std::shared_ptr<const InputFile>& file, const RawLayout& layout, bool big_endian)
      : file_(file), layout_(layout), big_endian_(big_endian) {
    dataset_.format = kFortranFormat;
    dataset_.keep_order = true;
  }

  Dataset list(const fortran::Chain& chain) {
    fortran::RecordWalker walker(*file_, chain.markers);
    while (records_.size() < std::min<std::uint64_t>(chain.records, kMaxVariables))
      records_.push_back(next_of(walker));
    longest_ = std::ranges::max_element(records_, {}, &Record::size)->size;
    if (chain.records == records_.size()) {
      add_singly(0, records_.size());
    } else {
      add_folded(walker, chain.records);
    }
    if (layout_.shape && !shape_fits_)
      throw Error(fmt::format("--shape {} fits none of its records", shape_text(*layout_.shape)));
    if (!untyped_.empty()) {
      dataset_.notes.push_back(list_text(untyped_, 5) +
                               ": compared as bytes, since no type fits; --layout gives one");
    }
    return std::move(dataset_);
  }

 private:
  static const Record& next_of(fortran::RecordWalker& walker) {
    const Record* record = walker.next();
    if (record == nullptr) throw Error("the file was written to while it was being read");
    return *record;
  }

  void add_singly(std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) add_one(records_[i], i);
  }

  void add_one(const Record& record, std::uint64_t index) {
    add(fmt::format("record{}", index + 1), record_reader(file_, record), {0, record.size});
  }

  // One variable for each record of the period, with a row for each time that it is written.
  void add_folded(fortran::RecordWalker& walker, std::uint64_t count) {
    const auto [start, period] = pattern_of(records_);
    const auto is_continued = [](const Record& record) { return record.parts.size() > 1; };
    if (std::ranges::any_of(std::span(records_).subspan(start), is_continued)) refuse_irregular();
    add_singly(0, start);
    std::vector<Record> last;
    for (std::uint64_t i = records_.size(); i < count; ++i) {
      const Record& record = next_of(walker);
      const std::size_t phase = (i - start) % period;
      if (record.size != records_[start + phase].size || is_continued(record) || !last.empty())
        last.push_back(record);
      if (last.size() > kMaxPattern) refuse_irregular();
    }

    const std::uint64_t end = count - last.size();
    const auto offset_of = [&](std::size_t i) { return records_[i].parts.front().in_file; };
    for (std::size_t first = start; first < start + period; ++first) {
      add(fmt::format("record{}+{}n", first + 1, period), reader_of(file_),
          {offset_of(first), records_[first].size, offset_of(first + period) - offset_of(first),
           (end - first + period - 1) / period});
    }
    for (std::size_t i = 0; i < last.size(); ++i) add_one(last[i], end + i);
  }

  void add(const std::string& name, const ReadBytes& read, const Rows& rows) {
    const RecordLayout* declared = layout_for(layout_.records, name);
    RecordLayout layout = declared != nullptr ? *declared : RecordLayout();
    Typing typing = Typing::stated;
    if (declared == nullptr && (!layout_.type || rows.size % layout_.type->size != 0)) {
      layout.parts = {{"", Element(), std::nullopt}};
      untyped_.push_back(name);
    } else if (declared == nullptr) {
      constexpr std::uint64_t kLongestHeader = 32;
      const std::uint64_t count = rows.size / layout_.type->size;
      const bool fits = layout_.shape && element_count(*layout_.shape) == count;
      shape_fits_ |= fits;
      layout.parts = {{"", *layout_.type, fits ? layout_.shape : std::nullopt}};
      const bool is_header = count <= kLongestHeader && 4 * rows.size <= longest_;
      if (!fits) typing = is_header ? Typing::header : Typing::assumed;
    }
    for (RecordLayout::Part& part : layout.parts)
      part.type.big_endian = big_endian_ && part.type.size > 1;
    for (Variable& variable : lay_out(name, layout, rows, read))
      dataset_.variables.emplace_back(std::move(variable)).typing = typing;
  }

  std::shared_ptr<const InputFile> file_;
  const RawLayout& layout_;
  bool big_endian_;
  bool shape_fits_ = false;
  std::uint64_t longest_ = 0;
  std::vector<Record> records_;
  std::vector<std::string> untyped_;
  Dataset dataset_;
};

}  // namespace

bool is_fortran(const InputFile& file) { return fortran::best_chain(file, false).is_complete; }

std::optional<Dataset> read_fortran(const std::shared_ptr<const InputFile>& file,
                                    const RawLayout& layout) {
  const Element type = layout.type ? *layout.type : layout.records.at(0).parts.back().type;
  const bool shape_is_the_files =
      layout.shape && element_count(*layout.shape) == file->size() / type.size;
  if (layout.offset > 0 || shape_is_the_files) return std::nullopt;

  const fortran::Chain chain = fortran::best_chain(*file, type.big_endian);
  if (!chain.is_complete) {
    // Markers are small integers, so only an array of integers is likely to form a chain by chance.
    if (chain.nontrivial < (is_float(type.dtype) ? 3 : 16)) return std::nullopt;
    throw Error(fmt::format(
        "its Fortran records break off after record {}, at byte {}: it is truncated or damaged; if "
        "it is a raw array, give its --shape",
        chain.records, chain.end));
  }
  if (type.big_endian && !chain.markers.big_endian) {
    throw Error(fmt::format(
        "--dtype is big-endian, but its Fortran record markers are not; with --dtype {}, each "
        "file's values have the byte order of its markers",
        name_of(type.dtype)));
  }
  return Lister(file, layout, chain.markers.big_endian).list(chain);
}

bool starts_like_records(const InputFile& file, const InputFile& with_records) {
  // Half of a long marker may be zeros, as the start of any array may.
  std::string marker = with_records.read_some(0, 8);
  const std::size_t first = marker.find_first_not_of('\0');
  if (first < 4) marker.resize(4);
  return first != std::string::npos && file.read_some(0, marker.size()) == marker;
}

}  // namespace repdiff
