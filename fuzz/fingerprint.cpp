// The reader of fingerprints. An input is their lines, which are given a checksum that holds.
#include "formats/fingerprint/read.h"
#include "formats/fingerprint/record.h"
#include "read_all.h"

using namespace repdiff;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string lines(data, data + size);
  fuzz::read_all([&] { return fingerprint::read(lines).dataset; });
  return fuzz::read_all([&] {
    const std::string text = fingerprint::sealed(lines + '\n');
    if (!lines.starts_with("directory")) return fingerprint::read(text).dataset;
    const auto files = fingerprint::files_in(text);
    return files.empty() ? Dataset() : fingerprint::read(files.back().second).dataset;
  });
}
