// The shortest names that tell a file's fields apart.
#pragma once

#include <string>
#include <vector>

#include "formats/grib/identity.h"

namespace repdiff::grib {

class Namer {
 public:
  void add(std::string short_name, const TextKeys& keys);

  // Unique, and in the order of adding: "t/isobaricInhPa/500/step=6h". Fields that nothing readable
  // tells apart are numbered: "t/surface#2".
  std::vector<std::string> names() const;

 private:
  struct Candidate {
    std::string stem;
    // The parts that may be added, as "/step=6h/member=3".
    std::string parts;
  };
  void tell_apart(const std::vector<std::size_t>& group, std::vector<std::string>& names) const;

  std::vector<Candidate> candidates_;
  // The prefixes of the parts, in order of preference.
  std::vector<std::string> labels_ = {"/date=", "/step=", "/statistic=", "/member="};
};

}  // namespace repdiff::grib
