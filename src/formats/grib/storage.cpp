#include "formats/grib/storage.h"

#include <fmt/format.h>

#include <cmath>

#include "formats/grib/codes.h"
#include "formats/grib/library.h"
#include "formats/grib/octets.h"
#include "model/error.h"

namespace repdiff::grib {
namespace {

// A global grid of 30 arc seconds has 933 million.
constexpr std::uint64_t kMaxPoints = std::uint64_t{1} << 30;

// A field that is decoded in one piece may have many points only if it has much data.
void check_fits_memory(std::uint64_t points, const Storage& storage) {
  if (points > (std::uint64_t{1} << 26) + 64 * storage.data.size) {
    throw Error(fmt::format("{} bytes of data declare {} points, which is past the limit",
                            storage.data.size, points));
  }
}

// By ecCodes' loop, whose result is not always that of pow().
double repeated_power(double base, std::int64_t exponent) {
  double result = 1;
  for (; exponent < 0 && result > 0; ++exponent) result /= base;
  for (; exponent > 0 && std::isfinite(result); --exponent) result *= base;
  return result;
}

// Throws Error if the data is too short for so many values of fixed width. Returns whether only
// padding follows them: GRIB 1 has no count of values, so more would be values never compared.
bool check_fixed_width_data(const Storage& storage, std::uint64_t values) {
  // With a bitmap, which decides the count, ecCodes accepts ample padding too.
  const std::uint64_t max_padding = storage.has_bitmap() ? 120 : 3;
  const std::uint64_t needed = bytes_for(values * storage.bits);
  if (needed > storage.data.size) throw_data_too_short();
  return storage.data.size - needed <= max_padding;
}

class Planner {
 public:
  Planner(const Headers& headers, std::uint64_t points) : headers_(headers) {
    storage_.points = points;
  }

  Storage plan() && {
    if (storage_.points == 0) throw Error("the grid has no points");
    if (storage_.points > kMaxPoints) {
      throw Error(fmt::format("it declares {} points; the limit is 2^30", storage_.points));
    }
    if (headers_.field.bitmap.size > 0) locate_bitmap();
    if (headers_.field.edition == 1) {
      plan_edition_1();
    } else {
      plan_edition_2();
    }
    if (storage_.encoding.packed && storage_.decoder != Decoder::constant &&
        !std::isnormal(storage_.step)) {
      throw Error("its scale factors are out of range");
    }
    if (storage_.decoder == Decoder::library) {
      check_fits_memory(storage_.points, storage_);
      storage_.encoding = {};
      storage_.encoding.mask(kLibraryMissing);
    }
    return storage_;
  }

 private:
  void locate_bitmap() {
    Octets in(headers_.bitmap_start, "bitmap");
    const int predefined = headers_.field.edition == 1 ? in.at(5).code(2) : in.at(6).code();
    if (predefined != 0) {
      throw Error(
          fmt::format("it uses predefined bitmap {}, which is not in the file", predefined));
    }
    storage_.bitmap = headers_.field.bitmap.after(6);
    if (storage_.bitmap.size < bytes_for(storage_.points)) {
      throw Error(fmt::format("the bitmap is too short for the grid's {} points", storage_.points));
    }
  }

  void plan_edition_1() {
    constexpr int kSpectral = 0x80;
    constexpr int kSecondOrder = 0x40;
    constexpr int kIntegers = 0x20;
    constexpr int kMoreFlags = 0x10;
    constexpr std::int64_t kAllMissing = -32767;
    Octets in(headers_.data_start, "data");
    const int flags = in.at(4).code() & 0xf0;
    const std::int64_t binary_scale = in.integer(2);
    const double reference = in.ibm_float();
    storage_.bits = static_cast<unsigned>(in.code());
    storage_.data = headers_.field.data.after(11);
    if (!storage_.has_bitmap()) storage_.values = storage_.points;
    // Complex spectral packing has another step for each wavenumber.
    const bool spectral = (flags & kSpectral) != 0;
    if ((spectral && (flags != kSpectral || storage_.bits == 0)) || binary_scale == kAllMissing)
      return;
    if (flags == (kIntegers | kMoreFlags)) {
      storage_.data =
          headers_.field.data.after(std::min<std::uint64_t>(12, headers_.field.data.size));
      return plan_ieee(in.code());
    }
    storage_.holds_integers = (flags & kIntegers) != 0;
    set_linear(reference, binary_scale, Octets(headers_.product, "product").at(27).integer(2));
    // A catalogued grid may come with a bitmap of its own.
    if ((flags & (kSpectral | kSecondOrder | kMoreFlags)) != 0 || headers_.grid.empty()) return;
    if (storage_.bits == 0) return use_constant();
    if (storage_.has_bitmap() || check_fixed_width_data(storage_, storage_.points)) use_simple();
  }

  void plan_edition_2() {
    Octets in(headers_.packing, "data representation");
    const std::uint64_t values = in.at(6).natural(4);
    const int number = in.code(2);
    storage_.data = headers_.field.data.after(5);
    if (number == 50) return plan_simple_spectral(in);
    const bool on_grid =
        number == 0 || (number >= 2 && number <= 4) || (number >= 40 && number <= 42);
    if (!on_grid && number != 40000 && number != 40010 && number != 50001 && number != 50002)
      return;

    storage_.values = values;
    if (storage_.has_bitmap() ? values > storage_.points : values != storage_.points) {
      throw Error(fmt::format("it has {} values for {} points", values, storage_.points));
    }
    if (number == 4) return plan_ieee(in.code());
    read_linear(in);
    storage_.holds_integers = number < 50000 && in.code() == 1;  // code table 5.1
    if (values == 0) return use_constant();
    if (number == 2 || number == 3) return plan_complex(in, number == 3);
    if (number > 50000) return;  // second-order packing
    if (storage_.bits == 0) return use_constant();
    if (number == 0) {
      check_fixed_width_data(storage_, values);
      use_simple();
    } else if (number == 42) {
      plan_ccsds(in);
    } else if (number == 41 || number == 40010) {
      plan_png(values);
    } else {
      plan_jpeg(values);
    }
  }

  void plan_simple_spectral(Octets& in) {
    if (Octets(in).at(20).code() > 0) read_linear(in);
  }

  void read_linear(Octets& in) {
    const double reference = in.ieee_float();
    const std::int64_t binary_scale = in.integer(2);
    set_linear(reference, binary_scale, in.integer(2));
    storage_.bits = static_cast<unsigned>(in.code());
  }

  void set_linear(double reference, std::int64_t binary_scale, std::int64_t decimal_scale) {
    if (!std::isfinite(reference)) throw Error("its reference value is not a number");
    storage_.encoding.packed = true;
    Packing& packing = storage_.encoding.packing;
    packing = {repeated_power(2, binary_scale), reference, repeated_power(10, -decimal_scale)};
    storage_.step = packing.scale * packing.factor;
    decimal_scale_ = decimal_scale;
  }

  void use_constant() {
    // The reference value alone, without the decimal scale. Only adding -0 keeps a zero's sign.
    if (storage_.encoding.packing.offset != 0 && storage_.values != 0)
      storage_.unapplied_scale = decimal_scale_;
    storage_.encoding.packing = {-1, storage_.encoding.packing.offset, 1};
    storage_.step = 0;
    storage_.bits = 0;
    use_codes(Decoder::constant);
  }

  void use_simple() {
    const auto type = integer_dtype(storage_.bits / 8, false);
    if (storage_.bits % 8 != 0 || storage_.bits > 32 || !type || storage_.has_bitmap()) {
      return use_codes(Decoder::simple);
    }
    use_flat(*type);
  }

  void use_flat(DType type) {
    storage_.decoder = Decoder::flat;
    storage_.encoding.type = type;
    storage_.encoding.big_endian = true;
  }

  void use_codes(Decoder decoder, bool has_missing = false) {
    has_missing |= storage_.has_bitmap();
    if (storage_.bits > (has_missing ? 31 : 32)) return;
    storage_.decoder = decoder;
    storage_.encoding.type = storage_.bits == 32 ? DType::u32 : DType::i32;
    if (has_missing) storage_.encoding.mask(kMissingCode);
  }

  void plan_ieee(int precision) {
    if (precision != 1 && precision != 2) return;
    storage_.bits = 32 * static_cast<unsigned>(precision);
    const bool fits = check_fixed_width_data(storage_, storage_.values.value_or(0));
    if (fits && !storage_.has_bitmap()) use_flat(precision == 1 ? DType::f32 : DType::f64);
  }

  void plan_complex(Octets& in, bool differenced) {
    ComplexHeader& header = storage_.complex;
    const auto small = [&] { return static_cast<unsigned>(in.code()); };
    header.missing_kinds = in.at(23).code();
    header.groups = in.at(32).natural(4);
    header.least_width = small();
    header.width_bits = small();
    header.least_length = in.natural(4);
    header.length_increment = in.natural(1);
    header.last_length = in.natural(4);
    header.length_bits = small();
    if (differenced) {
      header.differencing_order = small();
      header.descriptor_size = small();
    }
    if (header.groups == 0) return use_constant();
    if (header.groups > storage_.points) throw Error("it has more groups than points");
    if (header.missing_kinds > 2) {
      throw Error(fmt::format("missing value management {} is unknown", header.missing_kinds));
    }
    if (complex_tables(storage_).values > storage_.data.size) throw_data_too_short();
    if (storage_.bits <= kMaxGroupBits && header.width_bits <= 32 && header.length_bits <= 32 &&
        header.differencing_order <= 2 && header.descriptor_size <= 4) {
      use_codes(Decoder::complex, header.missing_kinds > 0);
    }
  }

  void plan_ccsds(Octets& in) {
    CcsdsHeader& header = storage_.ccsds;
    header.flags = static_cast<unsigned>(in.at(22).code());
    header.block_size = static_cast<unsigned>(in.code());
    header.reference_interval = static_cast<unsigned>(in.code(2));
    if (is_plain_ccsds(storage_)) use_codes(Decoder::ccsds);
  }

  void plan_png(std::uint64_t values) {
    Octets in(headers_.data_start, "data");
    if (in.at(6).bytes(4) != "\x89PNG") throw Error("the data section holds no PNG image");
    const std::uint64_t width = in.at(22).natural(4);
    check_image_size(width * in.natural(4), values);
    check_fits_memory(width, storage_);
    const auto depth = static_cast<unsigned>(in.code());
    const int colours = in.code();
    const bool interlaced = in.at(34).code() != 0;
    // The channels of a colour image are the bytes of one number.
    const unsigned channels = colours == 0 ? 1 : colours == 2 ? 3 : colours == 6 ? 4 : 0;
    const unsigned pixel_bits = depth * channels;
    if (interlaced || (pixel_bits != storage_.bits && pixel_bits != 8 * bytes_for(storage_.bits))) {
      return;
    }
    storage_.bits = pixel_bits;
    use_codes(Decoder::png);
  }

  void plan_jpeg(std::uint64_t values) {
    Octets in(headers_.data_start, "data");
    constexpr std::uint64_t kStartAndSizeMarkers = 0xff4fff51;
    if (in.at(6).natural(4) != kStartAndSizeMarkers) return;
    const std::uint64_t right = in.at(14).natural(4);
    const std::uint64_t bottom = in.natural(4);
    const std::uint64_t width = right - in.natural(4);
    check_image_size(width * (bottom - in.natural(4)), values);
    check_fits_memory(values, storage_);
    const int components = in.at(46).code(2);
    const int depth = in.code() + 1;  // past 128 if signed
    const bool subsampled = in.code(2) != 0x0101;
    if (components == 1 && depth <= 31 && !subsampled) use_codes(Decoder::jpeg);
  }

  static void check_image_size(std::uint64_t pixels, std::uint64_t values) {
    if (pixels != values) {
      throw Error(fmt::format("its image has {} pixels for {} values", pixels, values));
    }
  }

  const Headers& headers_;
  Storage storage_;
  std::int64_t decimal_scale_ = 0;
};

}  // namespace

bool Storage::is_sequential() const {
  return decoder != Decoder::flat && decoder != Decoder::constant && decoder != Decoder::simple;
}

double Storage::decode_cost() const {
  if (!is_sequential()) return has_bitmap() ? 0.6 : 0.2;
  if (decoder == Decoder::complex || decoder == Decoder::ccsds) return 2;
  if (decoder == Decoder::jpeg) return 100;
  return decoder == Decoder::library ? 20 : 8;
}

Storage plan_storage(const Headers& headers, std::uint64_t points) {
  return Planner(headers, points).plan();
}

std::string storage_key(const Headers& headers, const Storage& storage) {
  std::string key =
      fmt::format("GRIB{} {} {} ", headers.field.edition, storage.bitmap.size, storage.data.size);
  if (headers.field.edition == 2) return key + headers.packing;
  const std::size_t data_header_size = storage.data.offset - headers.field.data.offset;
  return key + headers.product.substr(26, 2) + headers.data_start.substr(0, data_header_size);
}

void check_value_count(const Storage& storage, std::uint64_t present) {
  const bool fits = storage.values ? present == *storage.values
                                   : storage.decoder != Decoder::simple ||
                                         check_fixed_width_data(storage, present);
  if (!fits) {
    throw Error(fmt::format(
        "the bitmap marks {} points, but the data section holds another number of values",
        present));
  }
}

}  // namespace repdiff::grib
