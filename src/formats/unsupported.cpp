#include "formats/unsupported.h"

#include <array>

namespace repdiff {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  std::string_view description;
  std::size_t offset = 0;
};

constexpr auto kSignatures = std::to_array<Signature>({
    {"ustar\0"sv, "a tar archive (give its path, beside only archives and directories)", 257},
    {"ustar  \0"sv, "a tar archive (give its path, beside only archives and directories)", 257},
    {"PK\3\4", "a zip archive (name it .zip, and give it beside only archives and directories)"},
    {"7z\xbc\xaf\x27\x1c", "a 7z archive (unpack it, and give the directory)"},
    {"\x1f\x8b\x08", "compressed with gzip (try <(zcat FILE))"},
    {"1AY&SY", "compressed with bzip2 (try <(bzcat FILE))", 4},
    {"\3757zXZ", "compressed with xz (try <(xzcat FILE))"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd (try <(zstdcat FILE))"},
    {"SIMPLE  =", "a FITS file"},
    {"GGUF\2", "a GGUF model"},
    {"GGUF\3", "a GGUF model"},
    {"\x0e\x03\x13\x01", "an HDF4 file"},
    {"MATLAB 5.0", "a MATLAB file of before version 7.3"},
    {"PAR1\x15", "a Parquet file"},
    {"\x89PNG", "a PNG image"},
    {"II*\0"sv, "a TIFF image"},
    {"MM\0*"sv, "a TIFF image"},
    {"\177ELF", "a program"},
});

}  // namespace

std::string_view unsupported_format(const InputFile& file, std::string_view extension) {
  const std::string start = file.read_some(0, 512);
  // These have no signature of their own.
  if (extension == "onnx") return "an ONNX model";
  if ((extension == "pt" || extension == "pth") && start[0] == '\x80')
    return "a pickle that torch.save did not write";
  for (const auto& [bytes, description, offset] : kSignatures) {
    if (offset < start.size() && start.compare(offset, bytes.size(), bytes) == 0)
      return description;
  }
  return {};
}

}  // namespace repdiff
