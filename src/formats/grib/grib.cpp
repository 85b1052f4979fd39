#include "formats/grib/grib.h"

#include <algorithm>

#include "formats/grib/gaps.h"
#include "formats/grib/lister.h"
#include "formats/io/module.h"

namespace repdiff {

bool is_grib(const InputFile& file) {
  // Some archives put an index before the first message.
  constexpr std::uint64_t kMaxPreamble = std::uint64_t{1} << 16;
  grib::Window start(file, {0, std::min(file.size(), kMaxPreamble)}, grib::Window::kForHeaders);
  return grib::find_message(start, 0) < start.size();
}

Dataset read_grib(const std::shared_ptr<const InputFile>& file) {
  static const auto list_fields = module_entry<decltype(grib::list_fields)>("grib");
  return list_fields(file);
}

}  // namespace repdiff
