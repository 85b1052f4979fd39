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

  bool done() const { return taken_ == header_.groups; }

  Group next() {
    if (done()) throw Error("its groups hold fewer values than it declares");
    const std::size_t i = taken_ % kBatch;
    if (i == 0) read_batch();
    const std::uint64_t width = std::uint64_t{widths_[i]} + header_.least_width;
    if (width > kMaxGroupBits) throw Error("a group's values are wider than the limit of 30 bits");
    Group group{{static_cast<unsigned>(width), references_[i]},
                header_.least_length + lengths_[i] * header_.length_increment};
    if (++taken_ == header_.groups) group.length = header_.last_length;
    if (header_.missing_kinds > 0) {
      // All ones means missing, and with two kinds so does one less. A group without bits of its
      // own is judged by its reference.
      const auto top = static_cast<std::int32_t>(all_ones(width > 0 ? width : reference_bits_));
      group.fields.greatest = top - header_.missing_kinds;
      if (width == 0) group.fields.greatest -= static_cast<std::int32_t>(references_[i]);
    }
    return group;
  }

 private:
  static constexpr std::size_t kBatch = 1024;
  using Batch = std::array<Code, kBatch + Buffer::kSlack / sizeof(Code)>;

  void read_batch() {
    const std::size_t count = std::min<std::uint64_t>(kBatch, header_.groups - taken_);
    tables_[0].read({reference_bits_}, {references_.data(), count});
    tables_[1].read({header_.width_bits}, {widths_.data(), count});
    tables_[2].read({header_.length_bits}, {lengths_.data(), count});
  }

  ComplexHeader header_;
  unsigned reference_bits_;
  std::array<BitReader, 3> tables_;
  Batch references_{};
  Batch widths_{};
  Batch lengths_{};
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
    std::uint64_t excess = 0;
    for (; started_ < order_ && !codes.empty(); codes = codes.subspan(1)) {
      if (codes.front() == kMissingCode) continue;
      slope_ = first_values_[started_] - last_;
      last_ = first_values_[started_++];
      excess |= beyond_range(last_);
      codes.front() = static_cast<Code>(last_);
    }
    excess |= order_ == 1 ? integrate<1>(codes) : integrate<2>(codes);
    if (excess >> 32 != 0) throw Error("its packed values are wider than the limit of 31 bits");
  }

 private:
  // Has high bits set unless the value is an int32 other than kMissingCode.
  static std::uint64_t beyond_range(std::uint64_t value) {
    return (value + INT32_MAX) | (value + INT32_MAX + 1);
  }

  template <int Order>
  std::uint64_t integrate(std::span<Code> codes) {
    std::uint64_t last = last_;
    std::uint64_t slope = slope_;
    std::uint64_t excess = 0;
    for (Code& code : codes) {
      if (code == kMissingCode) continue;
      slope = code + bias_ + (Order == 2 ? slope : 0);
      last += slope;
      excess |= beyond_range(last);
      code = static_cast<Code>(last);
    }
    last_ = last;
    slope_ = slope;
    return excess;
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
      if (group_.length == 0) group_ = groups_.next();
      const std::size_t count = std::min<std::uint64_t>(group_.length, rest.size());
      values_.read(group_.fields, rest.first(count));
      group_.length -= count;
      rest = rest.subspan(count);
    }
    integrator_.apply(codes);
    left_ -= codes.size();
    if (left_ == 0) check_nothing_is_left();
  }

 private:
  void check_nothing_is_left() {
    while (group_.length == 0 && !groups_.done()) group_ = groups_.next();
    if (group_.length > 0) throw Error("its groups hold more values than it declares");
  }

  GroupReader groups_;
  BitReader values_;
  Integrator integrator_;
  Group group_;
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
