#include "formats/io/vocabulary.h"

#include <array>
#include <cctype>
#include <string>
#include <vector>

#include "model/text.h"

namespace repdiff {
namespace {

using enum Named;

struct Entry {
  Term term;
  Named named;
  // Names are matched word by word, in lower case, and `*` stands for any further words. So
  // *version* matches HDF5_Version and gitVersion, but not conversion. With @ they must be global.
  std::string_view patterns;
  // What the attribute's text must hold, where the name alone could be a result's.
  std::string_view in_text{};
};

// The first entry that matches counts.
constexpr auto kVocabulary = std::to_array<Entry>({
    {Term::encoding, text_attribute, "encoding flavor"},
    {Term::encoding, numeric_attribute,
     "actual_range chunk_sizes least_significant_digit quantize_bit_groom* quantize_bit_round* "
     "quantize_granular_bit_round* @total_size @total_parameters "
     "@file_size @floating_point_word_size @int_64_status @maximum_name_length"},
    {Term::meaning, text_attribute,
     "units calendar calendar_type positive standard_name cell_methods flag_meanings "
     "grid_mapping_name stagger scale_factor add_offset"},

    // Times of writing, versions, people, hosts, paths and checksums, under any convention.
    {Term::provenance, text_attribute,
     "*history* created* *created creation* *creation_date *creation_time modified *date_modified "
     "*last_modified generated_by *generated *generation_date *production_date* *date_processed "
     "file_date file_time file_update_time @time_stamp *version* *revision* *git* *svn* *commit* "
     "*compiler* @software @generator author* contact* *email* user user_name *username logname "
     "host *hostname *host_name @machine @os @cpu command* *directory *file *files *filename "
     "*file_name *url *checksum* *md_5* *sha* *hash* uuid"},
    {Term::provenance, text_attribute, "*path *dir", "/"},
    {Term::provenance, text_attribute, "@start_time", "dataset was created on"},  // POP
    {Term::provenance, numeric_attribute,
     "*version *version_major *version_minor *created* creation* *checksum nco*"},
    // CF and ACDD, and other descriptions.
    {Term::provenance, text_attribute,
     "*title* *long_name *description* *comment* note notes *conventions institution* source "
     "@source_id references summary keywords *vocabulary @id naming_authority acknowledgement "
     "acknowledgment license creator* publisher* contributor* project program date_issued "
     "metadata_link cdm_data_type coverage_content_type"},
    // CDO, NCO and CMOR; CESM, MPAS, NEMO and ROMS; ISTP; GOES; safetensors.
    {Term::provenance, text_attribute,
     "cdi cdo nco* tracking_id @case @case_id @caseid @io_flavor *dataset @file_id @parent_id "
     "@name @tiling catdesc fieldnam lablaxis var_notes logical_file_id @dataset_name "
     "production_site production_environment @format"},
    // IOAPI, and then the variables of CESM and Exodus. WRF has only a TITLE.
    {Term::provenance, text_attribute, "exec_id upnam filedesc var_desc"},
    {Term::provenance, numeric_attribute, "@cdate @ctime @wdate @wtime"},
    {Term::provenance, variable, "date_written time_written qa_records info_records"},

    // Projections and grids, vertical coefficients, packing and dates.
    {Term::definition, numeric_attribute,
     "*lat* *lon* *latitude* *longitude* truelat* *pole* *origin* *parallel* *meridian* *proj* "
     "*projection* *easting *northing *axis *flattening earth* *transform *spacing *resolution* "
     "dx dy dz xorig yorig xcent ycent xcell ycell xscale yscale p_alp p_bet p_gam level* vglvls "
     "vgtop etac ak bk *scale* *offset* gain slope intercept *fill* *missing* nodata undetect "
     "valid* *date* *time* *epoch* gmt"},
    {Term::definition, variable,
     "lat lon latitude longitude xlat* xlong* hyai hybi hyam hybm p_0 ak bk znu znw p_top time "
     "time_whole xtime itimestep tflag date datesec nbdate nbsec ndbase nsbase ndcur nscur mcdate "
     "mcsec"},
});

// "_hdf_5_version_" for HDF5_Version.
std::string as_words(std::string_view name) {
  std::string words = "_";
  unsigned char last = 0;
  for (const unsigned char next : name) {
    const bool is_break = !std::isalnum(next) || (std::islower(last) && std::isupper(next)) ||
                          (std::isdigit(last) == 0) != (std::isdigit(next) == 0);
    if (is_break && words.back() != '_') words += '_';
    if (std::isalnum(next)) words += static_cast<char>(std::tolower(next));
    last = next;
  }
  return words.back() == '_' ? words : words + '_';
}

struct Pattern {
  const Entry* entry;
  std::string_view text;
  std::string words = as_words(text);

  bool matches(std::string_view name, bool is_global) const {
    if (text.starts_with('@') && !is_global) return false;
    if (!text.starts_with('*'))
      return text.ends_with('*') ? name.starts_with(words) : name == words;
    return text.ends_with('*') ? name.find(words) != name.npos : name.ends_with(words);
  }
};

}  // namespace

Term look_up_term(std::string_view name, Named named, std::string_view text) {
  static const auto patterns = [] {
    std::array<std::vector<Pattern>, 3> all;
    for (const Entry& entry : kVocabulary) {
      for (const std::string_view pattern : split(entry.patterns, ' '))
        all.at(static_cast<std::size_t>(entry.named)).push_back({&entry, pattern});
    }
    return all;
  }();
  const std::string words = as_words(name);
  for (const Pattern& pattern : patterns.at(static_cast<std::size_t>(named))) {
    if (pattern.matches(words, name.starts_with('@')) &&
        text.find(pattern.entry->in_text) != text.npos)
      return pattern.entry->term;
  }
  return Term::unknown;
}

}  // namespace repdiff
