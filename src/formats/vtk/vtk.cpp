#include "formats/vtk/vtk.h"

#include <filesystem>

#include "formats/io/module.h"
#include "formats/raw/raw.h"
#include "formats/vtk/reader.h"

namespace repdiff {

bool is_vtk(const InputFile& file) {
  const std::string start = file.read_some(0, 4096);
  if (vtk::is_legacy(start)) return true;
  // Only a byte order mark, the declaration and comments may come before the root element.
  std::size_t at = 0;
  while ((at = start.find_first_not_of(" \t\r\n\xef\xbb\xbf", at)) != std::string::npos) {
    const std::string_view rest = std::string_view(start).substr(at);
    if (!rest.starts_with("<?") && !rest.starts_with("<!")) return rest.starts_with("<VTKFile");
    const std::string_view end = rest.starts_with("<!--") ? "-->" : ">";
    if (rest.find(end) == std::string_view::npos) break;
    at += rest.find(end) + end.size();
  }
  return false;
}

bool is_vtk_list(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  return extension.starts_with(".pvt") || extension == ".pvd" || extension == ".vtm";
}

Dataset read_vtk(const std::shared_ptr<const InputFile>& file) {
  static const auto read = module_entry<decltype(vtk::read)>("vtk");
  try {
    Dataset dataset = read(file, 0);
    // As from a rank that has no cells. Two such files may well agree.
    if (dataset.variables.empty() && dataset.parts.empty()) throw Error("it holds no arrays");
    return dataset;
  } catch (const vtk::Damaged&) {
    throw;
  } catch (const Error& cause) {
    Dataset bytes = read_raw(file, {.type = Element::number(DType::u8)});
    bytes.why_untyped = std::string("it cannot be read as VTK: ") + cause.what();
    return bytes;
  }
}

}  // namespace repdiff
