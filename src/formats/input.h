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
  Input(const std::string& name, const ReadOptions& options, bool in_directory = false);

  const InputFile& file() const { return *file_; }
  const Dataset& dataset() const { return dataset_; }
  Dataset& dataset() { return dataset_; }

  // Null unless it is read as text.
  const TextFile* text() const { return untyped_ ? nullptr : text_.get(); }
  // Throws Error if the file, or one of its parts, has been written to since it was opened.
  void check_unchanged() const;

  // Whether nothing says what the file holds. Its one variable is then its bytes.
  bool is_untyped() const { return untyped_; }
  // For such a file: why, and what would help.
  std::string why_untyped() const;
  // The file as an untyped one; nothing if its format has more than bytes to compare.
  std::optional<Input> as_bytes() const;

  // What a file does not say of itself, the one that it is compared with may.

  // Reads it again, if it was not read the way the reference was.
  void read_like(const Input& reference);
  // Throws Error if the other file shows that this one is not what it was taken for.
  void check_beside(const Input& other) const;
  // Whether it is an array to which neither the file nor the user gave a shape.
  bool lacks_shape() const {
    return dataset_.format == "raw" && dataset_.is_unnamed && !untyped_ && !raw_.shape &&
           layout_for(raw_.records, "data") == nullptr;
  }
  // Takes this shape, if it lacks one and the count agrees.
  void suggest_shape(const Shape& shape);

 private:
  bool read_text(const ReadOptions& options, bool in_directory);
  // As Fortran records or a raw array, if anything gives a type.
  void read_values(bool may_have_records);
  void forget_type();

  std::shared_ptr<const InputFile> file_;
  RawLayout raw_;
  Dataset dataset_;
  bool untyped_ = false;
  std::shared_ptr<TextFile> text_;
  std::string why_untyped_;
};

// The type that an extension such as ".f32" gives. The type that the user has `given` may add the
// byte order.
std::optional<Element> type_by_name(const std::string& name, const std::optional<Element>& given);

// By its start.
bool holds_text(const std::string& path);

// For an untyped input that needs a type.
Error unknown_format(const Input& input);

}  // namespace repdiff
