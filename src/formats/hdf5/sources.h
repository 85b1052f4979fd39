// Virtual and external datasets keep their data elsewhere. Where that is missing or short, the
// library reads fill values or zeros and reports success.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "formats/hdf5/file.h"

namespace repdiff::hdf5 {

using DatasetVisitor = std::function<void(const std::shared_ptr<const File>&, hid_t dataset)>;

// Throws Error unless every source is there in full. Returns the files that hold them, with
// their sizes. Needs the LibraryLock.
std::map<std::string, std::uint64_t> check_sources(const std::shared_ptr<const File>& file,
                                                   hid_t dataset,
                                                   const DatasetVisitor& visit_chunked = {});

}  // namespace repdiff::hdf5
