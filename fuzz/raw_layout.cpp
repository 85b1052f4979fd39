// The parsers of --layout and of MITgcm's .meta. An input is the text of either.
#include "formats/raw/mitgcm.h"
#include "formats/raw/raw.h"
#include "grib_input.h"
#include "read_all.h"

using namespace repdiff;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  const std::string stem =
      std::filesystem::temp_directory_path() / ("repdiff-fuzz-" + std::to_string(::getpid()));
  std::ofstream(stem + ".meta") << text;
  std::ofstream(stem + ".data") << std::string(240, '?');
  const auto file = std::make_shared<const InputFile>(stem + ".data");
  fuzz::read_all([&] { return read_mitgcm(file).value_or(Dataset()); });
  fuzz::read_all([&] {
    return read_raw(file, {.type = Element::number(DType::u8), .records = {parse_layout(text)}});
  });
  for (const char* extension : {".meta", ".data"}) std::filesystem::remove(stem + extension);
  return 0;
}
