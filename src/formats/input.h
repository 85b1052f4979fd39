// Opens a file of any format.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "formats/io/input_file.h"
#include "formats/read_options.h"
#include "formats/text/text.h"
#include "formats/variable.h"

namespace repdiff {

class Input {
 public:
  // Recognises the format by content; the raw layout applies if there is none. Throws Error with
  // the cause. In a directory, which holds files of all sorts, an extension's type wins over that
  // layout, and an empty file whose name promises nothing is no error.
  Input(const std::string& name, const ReadOptions& options, bool in_directory = false);

  const InputFile& file() const { return *file_; }
  const Contents& contents() const { return contents_; }
  Contents& contents() { return contents_; }

  // Throws Error if the file, or one of its parts, has been written to since it was opened.
  void check_unchanged() const;

  // Throws Error if the other file shows that this one is not the raw array that it was taken for.
  void check_beside(const Input& other) const;

  // Whether nothing says what the file holds. Its one variable is then its bytes.
  bool is_untyped() const { return untyped_; }
  // Turns a raw array into its bytes.
  void forget_type();

  // Gives a raw array this shape, if the user gave none and the count agrees.
  void suggest_shape(const Shape& shape);

  bool is_text() const { return text_.has_value(); }
  // For a file that started as text, but could not be read so; else empty.
  const std::string& why_not_text() const { return why_not_text_; }
  // Reads text again, if it was not read the way the reference was. Says whether it did.
  bool read_like(const Input& reference);

 private:
  bool read_text(const ReadOptions& options, bool in_directory);

  std::shared_ptr<const InputFile> file_;
  RawLayout raw_;
  Contents contents_;
  bool untyped_ = false;
  std::optional<TextFile> text_;
  std::string why_not_text_;
};

// For an untyped input that needs a type; `and_also` adds to the cause.
Error unknown_format(const Input& input, std::string_view and_also = "");

}  // namespace repdiff
