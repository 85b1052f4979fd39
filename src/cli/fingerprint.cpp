#include "cli/fingerprint.h"

#include <algorithm>
#include <filesystem>

#include "cli/output_files.h"
#include "formats/fingerprint/read.h"
#include "model/error.h"

namespace repdiff {

void check_fingerprint_path(const Arguments& arguments) {
  namespace fs = std::filesystem;
  const std::string& path = arguments.fingerprint_to_write;
  const std::string& input = arguments.files.front();
  if (path == "-") throw Error("-o needs a file; a fingerprint is not written to standard output");
  check_output_path(path, arguments.files);
  if (fs::is_directory(input) && *fs::relative(fs::absolute(path), input).begin() != "..")
    throw Error(path + " would lie in " + input +
                ", and so change what it stands for; write it elsewhere");
  if (!fs::exists(path)) return;
  if (!fs::is_regular_file(path) ||
      fingerprint::kind_of(InputFile(path)) == fingerprint::Kind::none)
    throw Error("will not write over " + path + ", which is no fingerprint");
  if (!arguments.replaces)
    throw Error("will not write over the fingerprint " + path + "; --force replaces it");
}

}  // namespace repdiff
