// Complex packing: values come in groups, each with its own reference, width and length, and may be
// first or second differences.
#include <algorithm>
#include <array>

#include "formats/grib/codes.h"
#include "formats/grib/octets.h"
#include "formats/grib/unpack.h"
#include "model/error.h"

namespace repdiff::grib {
namespace {

[[noreturn]] void throw_too_wide() {
  throw Error("its packed values are wider than the limit of 30 bits");
}

struct Group {
  BitFields fields;
  std::uint64_t length = 0;
};

// Reads the three tables that describe the groups, a batch at a time.
class GroupReader {
 public:
  GroupReader(const InputFile& file, const Storage& storage, const ComplexTables& at)
      : header_(storage.complex),
        reference_bits_(storage.bits),
        tables_{{{file, {storage.data.offset + at.references, at.widths - at.references}},
                 {file, {storage.data.offset + at.widths, at.lengths - at.widths}},
                 {file, {storage.data.offset + at.lengths, at.values - at.lengths}}}} {}

  // The group's length is for the caller to count down. Null after the last group.
  Group* next() {
    if (taken_ == header_.groups) return nullptr;
    if (taken_ % kBatch == 0) read_batch();
    return &groups_[taken_++ % kBatch];
  }

 private:
  static constexpr std::size_t kBatch = 512;

  void read_batch() {
    const std::size_t count = std::min<std::uint64_t>(kBatch, header_.groups - taken_);
    const auto column = [&](std::size_t table, unsigned bits) {
      const std::span<Code> entries = columns_[table].take<Code>(count);
      tables_[table].read({bits}, entries);
      return entries;
    };
    const std::span<Code> references = column(0, reference_bits_);
    const std::span<Code> widths = column(1, header_.width_bits);
    const std::span<Code> lengths = column(2, header_.length_bits);
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t width = std::uint64_t{widths[i]} + header_.least_width;
      if (width > kMaxGroupBits) throw_too_wide();
      Group& group = groups_[i];
      group.fields.width = static_cast<unsigned>(width);
      group.fields.reference = references[i];
      group.length = header_.least_length + lengths[i] * header_.length_increment;
      if (header_.missing_kinds > 0) group.fields.greatest = greatest_present(group.fields);
    }
    if (taken_ + count == header_.groups) groups_[count - 1].length = header_.last_length;
  }

  // All ones means missing, and with two kinds so does one less. A group without bits of its own is
  // judged by its reference.
  std::int32_t greatest_present(const BitFields& fields) const {
    const std::uint64_t top =
        fields.width > 0 ? all_ones(fields.width) : all_ones(reference_bits_) - fields.reference;
    return static_cast<std::int32_t>(top) - header_.missing_kinds;
  }

  ComplexHeader header_;
  unsigned reference_bits_;
  std::array<BitReader, 3> tables_;
  std::array<Buffer, 3> columns_;
  std::array<Group, kBatch> groups_;
  std::uint64_t taken_ = 0;
};

// Undoes spatial differencing, which passes over missing values. The arithmetic wraps, so that
// damaged data is safe, and the range is checked afterwards.
class Integrator {
 public:
  Integrator(const InputFile& file, const Storage& storage)
      : order_(storage.complex.differencing_order) {
    if (order_ == 0) return;
    const std::size_t size = storage.complex.descriptor_size;
    const std::string descriptors = file.read_some(storage.data.offset, (order_ + 1) * size);
    Octets in(descriptors, "data");
    for (unsigned i = 0; i < order_; ++i) first_values_[i] = in.natural(size);
    bias_ = static_cast<std::uint64_t>(in.integer(size));
  }

  void apply(std::span<Code> codes) {
    if (order_ == 0) return;
    std::uint64_t spread = 0;
    for (; started_ < order_ && !codes.empty(); codes = codes.subspan(1)) {
      if (codes.front() == kMissingCode) continue;
      slope_ = first_values_[started_] - last_;
      last_ = first_values_[started_++];
      spread |= centred(last_);
      codes.front() = static_cast<Code>(last_);
    }
    spread |= order_ == 1 ? integrate<1>(codes) : integrate<2>(codes);
    if (spread > all_ones(kMaxGroupBits + 1)) throw_too_wide();
  }

 private:
  // Moves the values within the limit, of either sign, to the lowest unsigned ones.
  static std::uint64_t centred(std::uint64_t value) { return value + (1U << kMaxGroupBits); }

  template <int Order>
  std::uint64_t integrate(std::span<Code> codes) {
    std::uint64_t last = last_;
    std::uint64_t slope = slope_;
    const std::uint64_t bias = bias_;
    std::uint64_t spread = 0;
    for (Code& code : codes) {
      if (code == kMissingCode) continue;
      slope = code + bias + (Order == 2 ? slope : 0);
      last += slope;
      spread |= centred(last);
      code = static_cast<Code>(last);
    }
    last_ = last;
    slope_ = slope;
    return spread;
  }

  unsigned order_;
  unsigned started_ = 0;
  std::array<std::uint64_t, 2> first_values_{};
  std::uint64_t bias_ = 0;
  std::uint64_t last_ = 0;
  std::uint64_t slope_ = 0;
};

class ComplexCodes final : public CodeStream {
 public:
  ComplexCodes(const InputFile& file, const Storage& storage, const ComplexTables& at)
      : groups_(file, storage, at),
        values_(file, storage.data.after(at.values)),
        integrator_(file, storage),
        left_(storage.values.value_or(0)) {}

  void read(std::span<Code> codes) override {
    for (std::span<Code> rest = codes; !rest.empty();) {
      if (!find_group()) throw Error("its groups hold fewer values than it declares");
      const std::size_t count = std::min<std::uint64_t>(group_->length, rest.size());
      values_.read(group_->fields, rest.first(count));
      group_->length -= count;
      rest = rest.subspan(count);
    }
    integrator_.apply(codes);
    left_ -= codes.size();
    if (left_ == 0 && find_group()) throw Error("its groups hold more values than it declares");
  }

 private:
  // Goes to a group with values left, if there is one.
  bool find_group() {
    while (group_ != nullptr && group_->length == 0) group_ = groups_.next();
    return group_ != nullptr;
  }

  GroupReader groups_;
  BitReader values_;
  Integrator integrator_;
  Group* group_ = groups_.next();
  std::uint64_t left_;
};

}  // namespace

ComplexTables complex_tables(const Storage& storage) {
  const ComplexHeader& header = storage.complex;
  const std::uint64_t order = header.differencing_order;
  ComplexTables at{};
  at.references = order == 0 ? 0 : (order + 1) * header.descriptor_size;
  at.widths = at.references + bytes_for(header.groups * storage.bits);
  at.lengths = at.widths + bytes_for(header.groups * header.width_bits);
  at.values = at.lengths + bytes_for(header.groups * header.length_bits);
  return at;
}

std::unique_ptr<CodeStream> open_complex(const InputFile& file, const Storage& storage) {
  return std::make_unique<ComplexCodes>(file, storage, complex_tables(storage));
}

}  // namespace repdiff::grib
