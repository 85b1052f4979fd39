// Numeric text: tables with a variable per column, and logs with a variable per position in each
// kind of line. One more variable, `words`, holds what is left of each line.
#pragma once

#include <memory>
#include <string_view>

#include "dataset/dataset.h"
#include "formats/io/input_file.h"
#include "formats/read_options.h"

namespace repdiff {
namespace text {
struct Layout;
}

// A file that started as text turned out to be binary, or is past a limit. Its bytes can still be
// compared.
class NotText : public Error {
 public:
  using Error::Error;
};

// By its start. Where `raw` has a type, it takes more to be sure.
bool looks_like_text(const InputFile& file, std::string_view extension, const RawLayout& raw);

class TextFile {
 public:
  TextFile(std::shared_ptr<const InputFile> file, ReadOptions options);

  // Both throw NotText, or Error.
  Dataset read();
  // After read(): the file read the way `model` was, if that is another way. One changed value must
  // not turn a table into a log.
  std::optional<Dataset> read_like(const TextFile& model);

  // Those that are not ignored.
  NextLine lines() const;

 private:
  Dataset read_as(const TextFile* model);

  std::shared_ptr<const InputFile> file_;
  ReadOptions options_;
  std::shared_ptr<const text::Layout> layout_;
};

}  // namespace repdiff
