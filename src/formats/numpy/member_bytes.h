// The bytes of an archive's members. Reading all of a member verifies its checksum.
#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "formats/io/stored_array.h"
#include "formats/numpy/zip_directory.h"

namespace repdiff::numpy {

class Archive : public std::enable_shared_from_this<Archive> {
 public:
  explicit Archive(std::shared_ptr<const InputFile> file) : file_(std::move(file)) {}

  const std::shared_ptr<const InputFile>& file() const { return file_; }

  // For reading a header: in order from the start, and not checked.
  ReadBytes start_of(const Member& member) const;

  // A deflated member is a stream for as long as it `is_sequential` and is read so. Otherwise it is
  // unpacked first, to memory or to a temporary file.
  OpenBytes bytes_of(const Member& member, bool is_sequential);

 private:
  class Stored;
  class Deflated;

  void keep(std::shared_ptr<const ReadBytes> unpacked);

  std::shared_ptr<const InputFile> file_;
  // The members that were unpacked last, which a record's next field will want again.
  std::mutex mutex_;
  std::array<std::shared_ptr<const ReadBytes>, 4> kept_;
  std::size_t unpacked_ = 0;
};

}  // namespace repdiff::numpy
