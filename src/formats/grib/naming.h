// Names that tell a file's fields apart and say no more than that takes.
#pragma once

#include <string>
#include <vector>

#include "formats/grib/identity.h"

namespace repdiff::grib {

class Namer {
 public:
  void add(std::string short_name, const Facets& facets);

  // Unique, and in the order of adding: "t/isobaricInhPa/500/step=6h". Fields that nothing readable
  // tells apart are numbered: "t/surface#2".
  std::vector<std::string> names() const;

 private:
  struct Candidate {
    std::string stem;
    // Those that may be added, as "/step=6h/member=3".
    std::string parts;
  };
  void tell_apart(const std::vector<std::size_t>& group, std::vector<std::string>& names) const;

  std::vector<Candidate> candidates_;
  // What parts start with, the most telling first.
  std::vector<std::string> labels_ = {"/date=", "/step=", "/statistic=", "/member="};
};

}  // namespace repdiff::grib
