#include "cli/preload.h"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

#include "formats/io/module.h"
#include "model/error.h"
#include "rounding/environment.h"

namespace repdiff {
namespace {

// The variable's present value with one more entry.
std::string extended(const char* name, char separator, const std::string& entry) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? entry
                                            : fmt::format("{}{}{}", value, separator, entry);
}

}  // namespace

std::filesystem::path rounding_library() {
#ifndef __x86_64__
  throw Error("--run works only on x86-64; make the trusted runs yourself, and give their paths");
#endif
  std::filesystem::path library = module_path("rounding");
  if (!std::filesystem::exists(library))
    throw Error(fmt::format("repdiff is not fully installed: --run needs {}", library.string()));
  if (library.string().find_first_of(" :") != std::string::npos)
    throw Error(
        fmt::format("--run cannot preload {}, since LD_PRELOAD allows no space or colon in a path; "
                    "install repdiff elsewhere",
                    library.string()));
  return library;
}

std::map<std::string, std::string> preload_variables(const std::filesystem::path& library,
                                                     const std::filesystem::path& marks,
                                                     const std::filesystem::path& scratch) {
  // Unlike other launchers, Open MPI's passes on to other hosts only the variables that it is told
  // to. Its mca_base_env_list would clash with any -x in the command, but such a file does not.
  constexpr const char* kOpenMpiFiles = "OMPI_MCA_mca_base_envar_file_prefix";
  const std::filesystem::path exports = scratch / "open-mpi.conf";
  if (!std::filesystem::exists(exports) &&
      !(std::ofstream(exports) << "-x LD_PRELOAD -x " << rounding::kMarksVariable << std::endl))
    throw Error(fmt::format("cannot write {} (set TMPDIR)", exports.string()));
  return {{"LD_PRELOAD", extended("LD_PRELOAD", ':', library)},
          {rounding::kMarksVariable, marks},
          {kOpenMpiFiles, extended(kOpenMpiFiles, ',', exports)},
          // GCC's AddressSanitizer refuses to start after another library.
          {"ASAN_OPTIONS", extended("ASAN_OPTIONS", ':', "verify_asan_link_order=0")}};
}

}  // namespace repdiff
