// Opens a file of any format.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "dataset/dataset.h"
#include "formats/io/input_file.h"
#include "formats/read_options.h"

namespace repdiff {

class TextFile;

class Input {
 public:
  // Recognises the format by content; the raw layout applies if there is none. Throws Error with
  // the cause. In a directory, an empty file whose name promises nothing is no error.
  // A compressed file is expanded first.
  Input(const std::string& name, const ReadOptions& options, bool in_directory = false);

  const DatasetPtr& dataset() const { return dataset_; }
  // Throws Error if the file, or one of its parts, has been written to since it was opened.
  void check_unchanged() const;
  // Parses text again with the reference's delimiter and header, if it found others by itself.
  void read_like(const Input& reference);
  // Throws Error if the other file shows that this one is not what it was taken for.
  void check_beside(const Input& other) const;

 private:
  Dataset read(const ReadOptions& options, bool in_directory);
  Dataset read_text(const ReadOptions& options, bool in_directory);
  void publish(Dataset dataset);

  std::shared_ptr<const InputFile> stored_;
  // The same, unless that is compressed.
  std::shared_ptr<const InputFile> file_;
  std::shared_ptr<TextFile> text_;
  DatasetPtr dataset_;
};

// The file as one unnamed array of bytes.
Dataset read_bytes(const std::shared_ptr<const InputFile>& file);

// The type that an extension such as ".f32" gives. The type that the user has `given` may add the
// byte order.
std::optional<Element> type_by_name(const std::string& name, const std::optional<Element>& given);

// Whether the file starts like text.
bool holds_text(const std::string& path);

// For an untyped dataset where a type is needed.
Error unknown_format(const Dataset& dataset);

}  // namespace repdiff
