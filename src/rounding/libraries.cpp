#include "rounding/libraries.h"

#include <link.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

namespace repdiff::rounding {
namespace {

// Mathematical functions such as sin switch to nearest on entry, and can be badly wrong if that
// changes under them. The others convert, print and pack values, which no compiler flag changes.
constexpr std::array kSparedPrefixes = {"libm.",     "libm-",   "libmvec",    "libimf",
                                        "libsvml",   "libc.",   "libc-",      "libgfortran",
                                        "libnetcdf", "libhdf5", "libeccodes", "repdiff-rounding"};

struct Code {
  std::uintptr_t start;
  std::size_t size;
};

std::array<Code, 64> spared_code;
std::size_t spared_count = 0;

int note_library(dl_phdr_info* library, std::size_t /*size*/, void* /*data*/) {
  const char* slash = std::strrchr(library->dlpi_name, '/');
  const char* name = slash == nullptr ? library->dlpi_name : slash + 1;
  if (std::ranges::none_of(kSparedPrefixes, [&](const char* prefix) {
        return std::strncmp(name, prefix, std::strlen(prefix)) == 0;
      }))
    return 0;
  for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 &&
        spared_count < spared_code.size())
      spared_code[spared_count++] = {library->dlpi_addr + segment.p_vaddr, segment.p_memsz};
  }
  return 0;
}

}  // namespace

constinit thread_local bool is_in_spared_call = false;

void find_spared_libraries() { ::dl_iterate_phdr(note_library, nullptr); }

bool is_in_spared_library(std::uintptr_t instruction) {
  return is_in_spared_call ||
         std::any_of(spared_code.begin(), spared_code.begin() + spared_count,
                     [&](const Code& code) { return instruction - code.start < code.size; });
}

}  // namespace repdiff::rounding
