#include "grib/encoders.h"

#include <eccodes.h>
#include <libaec.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <stdexcept>

// ecCodes leaks part of a handle whose template it does not know.
extern "C" const char* __lsan_default_suppressions() { return "leak:libeccodes"; }

namespace repdiff::test {
namespace {

unsigned between(unsigned least, unsigned most, Random& random) {
  return least + static_cast<unsigned>(random() % (most - least + 1));
}

Scaling random_scaling(Random& random) {
  return {static_cast<float>(static_cast<std::int32_t>(random())) / 4096,
          static_cast<int>(between(0, 40, random)) - 30,
          static_cast<int>(between(0, 18, random)) - 4};
}

void check(bool succeeded, const std::string& what) {
  if (!succeeded) throw std::runtime_error("the test's own encoding failed: " + what);
}

struct DeleteHandle {
  void operator()(codes_handle* handle) const { codes_handle_delete(handle); }
};
using Handle = std::unique_ptr<codes_handle, DeleteHandle>;

Handle handle_of(const std::string& message) {
  return Handle(codes_handle_new_from_message_copy(nullptr, message.data(), message.size()));
}

std::string message_of(const Handle& handle) {
  const void* bytes = nullptr;
  std::size_t size = 0;
  check(codes_get_message(handle.get(), &bytes, &size) == 0, "message");
  return {static_cast<const char*>(bytes), size};
}

std::size_t value_count(const Handle& handle) {
  std::size_t count = 0;
  check(codes_get_size(handle.get(), "values", &count) == 0, "size");
  return count;
}

}  // namespace

Codes random_codes(std::size_t count, unsigned bits, Random& random) {
  Codes codes(count);
  std::uint64_t value = random();
  std::uint64_t jump = std::uint64_t{1} << 32;
  const bool calm = random() % 2 == 0;
  for (std::uint32_t& code : codes) {
    // Constant, calm, smooth and noisy stretches take compressors through all their modes.
    if (random() % 200 == 0) jump = random() % 3 == 0 ? 1 : std::uint64_t{1} << random() % 33;
    value += jump == 1 && calm ? (random() % 12 == 0 ? random() % 3 - 1 : 0) : random() % jump;
    code = static_cast<std::uint32_t>(value % (std::uint64_t{1} << bits));
  }
  return codes;
}

Codes random_marks(std::size_t count, Random& random) {
  Codes marks(count);
  std::uint64_t kind = 2;
  for (std::uint32_t& mark : marks) {
    if (random() % 100 == 0) kind = random() % 3;
    mark = static_cast<std::uint32_t>(kind == 2 ? random() % 2 : kind);
  }
  marks.front() = 1;
  return marks;
}

void pack_simple(Message2& message, std::size_t values, Random& random) {
  const unsigned bits = between(0, 32, random);
  message.pack(0, values, random_scaling(random), bits, "",
               packed_bits(random_codes(values, bits, random), bits));
}

void pack_complex(Message2& message, std::size_t values, Random& random) {
  const unsigned order = between(0, 2, random);
  // Differences must stay small for their sums to stay in range.
  const unsigned most_bits = order == 0 ? 28 : order == 1 ? 10 : 3;
  const unsigned bits = between(1, most_bits, random);
  const unsigned least_width = between(0, 1, random);
  const unsigned least_length = between(0, 5, random);
  const unsigned increment = between(1, 3, random);
  const unsigned length_bits = between(1, 6, random);
  Codes references;
  Codes widths;
  Codes lengths;
  BitWriter packed;
  std::size_t length = 0;
  for (std::size_t done = 0; done < values; done += length) {
    references.push_back(between(0, (1U << bits) - 1, random));
    widths.push_back(between(0, most_bits, random));
    lengths.push_back(between(least_length == 0 ? 1 : 0, (1U << length_bits) - 1, random));
    length = std::min<std::size_t>(least_length + increment * lengths.back(), values - done);
    for (std::size_t i = 0; i < length; ++i) packed.put(random(), widths.back() + least_width);
  }
  std::string more = octets(1, 1) + octets(between(0, 2, random), 1) + std::string(8, '\xff');
  more += octets(std::ssize(references), 4) + octets(least_width, 1) + octets(5, 1);
  more += octets(least_length, 4) + octets(increment, 1);
  more += octets(static_cast<std::int64_t>(length), 4) + octets(length_bits, 1);
  std::string data;
  if (order > 0) {
    const unsigned size = between(2, 4, random);
    more += octets(order, 1) + octets(size, 1);
    for (unsigned i = 0; i < order; ++i) data += octets(between(0, 3000, random), size);
    data += octets(-static_cast<std::int64_t>(between(0, 1U << most_bits, random)), size);
  }
  data += packed_bits(references, bits) + packed_bits(widths, 5);
  data += packed_bits(lengths, length_bits) + packed.bytes();
  message.pack(order == 0 ? 2 : 3, values, random_scaling(random), bits, more, data);
}

void pack_ccsds(Message2& message, std::size_t values, Random& random) {
  aec_stream stream{};
  stream.bits_per_sample = between(1, 32, random);
  stream.block_size = 8U << between(0, 3, random);
  stream.rsi = between(1, 200, random);
  stream.flags = AEC_DATA_3BYTE | AEC_DATA_MSB | (random() % 4 == 0 ? 0 : AEC_DATA_PREPROCESS);
  const std::string samples = packed_bits(random_codes(values, stream.bits_per_sample, random),
                                          (stream.bits_per_sample + 7) / 8 * 8);
  std::string packed(2 * samples.size() + 1024, '\0');
  stream.next_in = reinterpret_cast<const unsigned char*>(samples.data());
  stream.avail_in = samples.size();
  stream.next_out = reinterpret_cast<unsigned char*>(packed.data());
  stream.avail_out = packed.size();
  check(aec_buffer_encode(&stream) == AEC_OK, "CCSDS");
  packed.resize(stream.total_out);
  message.pack(42, values, random_scaling(random), stream.bits_per_sample,
               octets(stream.flags, 1) + octets(stream.block_size, 1) + octets(stream.rsi, 2),
               packed);
}

void pack_png(Message2& message, std::size_t values, Random& random) {
  const unsigned bits = between(1, 32, random);
  const unsigned bytes = (bits + 7) / 8;
  const std::string pixels = packed_bits(random_codes(values, bits, random), 8 * bytes);
  std::size_t height = between(1, 40, random);
  while (values % height != 0) --height;

  std::string packed;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_set_write_fn(
      png, &packed,
      [](png_structp writer, png_bytep data, std::size_t size) {
        static_cast<std::string*>(png_get_io_ptr(writer))->append(data, data + size);
      },
      [](png_structp /*writer*/) {});
  const int colours = bytes <= 2   ? PNG_COLOR_TYPE_GRAY
                      : bytes == 3 ? PNG_COLOR_TYPE_RGB
                                   : PNG_COLOR_TYPE_RGBA;
  png_set_IHDR(png, info, static_cast<png_uint_32>(values / height),
               static_cast<png_uint_32>(height), bytes == 2 ? 16 : 8, colours, PNG_INTERLACE_NONE,
               0, 0);
  png_write_info(png, info);
  for (std::size_t at = 0; at < pixels.size(); at += pixels.size() / height) {
    png_write_row(png, reinterpret_cast<png_const_bytep>(&pixels[at]));
  }
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  message.pack(41, values, random_scaling(random), bits, "", packed);
}

std::vector<double> eccodes_values(const std::string& message) {
  const Handle handle = handle_of(message);
  std::size_t count = value_count(handle);
  std::vector<double> values(count);
  check(codes_set_double(handle.get(), "missingValue", std::nan("")) == 0, "missingValue");
  check(codes_get_double_array(handle.get(), "values", values.data(), &count) == 0, "values");
  return values;
}

std::string eccodes_text(const std::string& message, const char* key) {
  std::array<char, 256> text{};
  std::size_t size = text.size();
  check(codes_get_string(handle_of(message).get(), key, text.data(), &size) == 0, key);
  return text.data();
}

std::string eccodes_set(const std::string& message, const std::vector<std::string>& settings) {
  const Handle handle = handle_of(message);
  for (const std::string& setting : settings) {
    const std::string key = setting.substr(0, setting.find('='));
    const std::string value = setting.substr(key.size() + 1);
    std::size_t size = value.size();
    const bool is_number = value.find_first_not_of("0123456789") == std::string::npos;
    check((is_number ? codes_set_long(handle.get(), key.c_str(), std::stol(value))
                     : codes_set_string(handle.get(), key.c_str(), value.c_str(), &size)) == 0,
          setting);
  }
  return message_of(handle);
}

std::string eccodes_sample(const char* name) {
  const Handle handle(codes_grib_handle_new_from_samples(nullptr, name));
  check(handle != nullptr, name);
  std::vector<double> values(value_count(handle));
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = 280 + 20 * std::sin(static_cast<double>(i) / 30);
  }
  check(codes_set_long(handle.get(), "bitsPerValue", 16) == 0, "bitsPerValue");
  check(codes_set_double_array(handle.get(), "values", values.data(), values.size()) == 0, name);
  return message_of(handle);
}

}  // namespace repdiff::test
