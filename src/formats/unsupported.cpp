#include "formats/unsupported.h"

#include <algorithm>
#include <array>

#include "model/error.h"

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

void refuse_if_cut(const InputFile& file, std::string_view extension) {
  constexpr std::string_view kZip = "PK\3\4";
  constexpr std::string_view kLegacy = "\x80\2\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";
  // The record that ends a zip file, with the longest comment.
  constexpr std::uint64_t kEnd = 22 + 65535;
  const std::string start = file.read_some(0, kLegacy.size());
  // Other programs have files of the last two names, and those may be empty.
  const bool is_checkpoint =
      extension == "pt" || ((extension == "pth" || extension == "ckpt") && !start.empty());
  if (is_checkpoint &&
      (kZip.starts_with(start) || (kLegacy.starts_with(start) && start != kLegacy)))
    throw Error(start.empty() ? "the file is empty" : "truncated: it ends within its signature");
  if (start.starts_with(kZip) &&
      file.read_some(file.size() - std::min(file.size(), kEnd), kEnd).find("PK\5\6") ==
          std::string::npos)
    throw Error("truncated: it starts as a zip file, but lacks the end of one");
}

}  // namespace repdiff
