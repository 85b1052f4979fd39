#include "formats/io/vocabulary.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <vector>

#include "model/text.h"

namespace repdiff {
namespace {

using enum MetadataKind;
using enum Named;

struct Entry {
  MetadataKind kind;
  Named named;
  // Names are matched word by word, in lower case, and `*` stands for any further words. So
  // *version* matches HDF5_Version and gitVersion, but not conversion. With @ they must be global.
  std::string_view patterns;
  // How the text must start, in lower case, where the name alone could be a result's.
  std::string_view starts{};
};

// The first entry that matches counts.
constexpr auto kVocabulary = std::to_array<Entry>({
    {encoding, text_attribute, "encoding", "utf|ascii"},
    {encoding, text_attribute, "flavor", "numpy|python|numarray|numeric"},  // PyTables
    {encoding, numeric_attribute,
     "actual_range chunk_sizes least_significant_digit quantize_bit_groom* quantize_bit_round* "
     "quantize_granular_bit_round* @file_size @floating_point_word_size @int_64_status "
     "@maximum_name_length"},
    {required_attributes, text_attribute,
     "units calendar calendar_type positive standard_name cell_methods flag_meanings "
     "grid_mapping_name stagger scale_factor add_offset"},

    // Times of writing, versions, people, hosts, paths and checksums, under any convention.
    {provenance, text_attribute,
     "history* *processing_history *source_history *file_history original_history "
     "created* *created creation *creation_date *creation_time "
     "modified *date_modified *last_modified *metadata_modified last_update* modification_date "
     "modification_time generated_by *generated *generation_date *production_date* "
     "*date_processed processing_date date_written build_date compile_date file_date file_time "
     "file_update_time @time_stamp *version* *revision* *git* *svn* *commit* *compiler* @software* "
     "@generator author* contact contacts contact_name contact_info* *email* user user_name "
     "*username logname host *hostname *host_name @machine @os @cpu job_id command command_line "
     "*directory cwd workdir *file *files *filename *file_name *url *checksum* *md_5* *sha* *hash* "
     "uuid"},
    {provenance, text_attribute, "*path *dir", "/|./|../|~"},
    {provenance, text_attribute, "@start_time", "this dataset was created on"},  // POP
    {provenance, numeric_attribute,
     "*version *version_major *version_minor created created_at date_created time_created "
     "creation_date creation_time *checksum nco_openmp* nco_input* cdo_openmp*"},
    // CF and ACDD, and other descriptions.
    {provenance, text_attribute,
     "*title* *long_name *description* *comment* note notes *conventions institution* source "
     "@source_id references summary keywords *vocabulary @id naming_authority acknowledgement "
     "acknowledgment license creator* publisher* contributor* project program date_issued "
     "metadata_link cdm_data_type coverage_content_type"},
    // CDO, NCO and CMOR; CESM, MPAS, NEMO and ROMS; ISTP; GOES; openPMD; safetensors.
    {provenance, text_attribute,
     "cdi cdo nco nco_input* tracking_id @case @case_id @caseid @io_flavor *dataset @file_id "
     "@parent_id @name @tiling catdesc fieldnam lablaxis var_notes logical_file_id @dataset_name "
     "production_site production_environment @open_pmd_date @modelspec_date "
     "@ss_training_started_at @ss_training_finished_at"},
    {provenance, text_attribute, "@format", "pt|tf|np|flax|mlx|paddle|netcdf|hdf"},
    // IOAPI, and then the variables of CESM and Exodus. WRF has only a TITLE.
    {provenance, text_attribute, "exec_id upnam filedesc var_desc"},
    {provenance, numeric_attribute, "@cdate @ctime @wdate @wtime"},
    {provenance, variable, "date_written time_written qa_records info_records"},

    // Projections and grids, vertical coefficients, packing and dates; but timings are results.
    {unknown, numeric_attribute, "*wall* *elapsed* *cpu* *loss*"},
    {definition, numeric_attribute,
     "*lat* *lon* *latitude* *longitude* truelat* *pole* *origin* *parallel* *meridian* *proj* "
     "*projection* *easting *northing *axis *flattening earth* *transform *spacing *resolution* "
     "dx dy dz xorig yorig xcent ycent xcell ycell xscale yscale xllcorner yllcorner cellsize "
     "grib* p_alp p_bet p_gam level* vglvls vgtop p_top etac ak bk *scale* *offset* gain slope "
     "intercept *fill* *missing* nodata undetect valid_range valid_min valid_max *date* *time* "
     "*epoch* gmt mjd* julian*"},
    {definition, variable,
     "*lat *lon latitude longitude xlat* xlong* tlat tlon tlong ulat ulon ulong geolat* geolon* "
     "clat clon hyai hybi hyam hybm p_0 ak bk znu znw p_top c_1_h c_2_h c_3_h c_4_h c_1_f c_2_f "
     "c_3_f c_4_f cs_r cs_w vct_a vct_b time time_whole xtime itimestep tflag date datesec nbdate "
     "nbsec ndbase nsbase ndcur nscur mcdate mcsec"},
    {definition, column, "*date year month day timestamp mjd"},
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

bool has_phrase(std::string_view text, std::string_view phrases) {
  const std::string words = as_words(text);
  return std::ranges::any_of(split(phrases, ' '), [&](std::string_view phrase) {
    for (std::size_t at = words.find(phrase); at != words.npos; at = words.find(phrase, at + 1)) {
      if (words[at - 1] == '_' && words[at + phrase.size()] == '_') return true;
    }
    return false;
  });
}

MetadataKind metadata_kind(std::string_view name, Named named, std::string_view text) {
  static const auto patterns = [] {
    std::array<std::vector<Pattern>, 4> all;
    for (const Entry& entry : kVocabulary) {
      for (const std::string_view pattern : split(entry.patterns, ' '))
        all.at(static_cast<std::size_t>(entry.named)).push_back({&entry, pattern});
    }
    return all;
  }();
  const std::string words = as_words(name);
  for (const Pattern& pattern : patterns.at(static_cast<std::size_t>(named))) {
    if (!pattern.matches(words, name.starts_with('@'))) continue;
    const std::string start = lower_case(std::string(text.substr(0, 32)));
    for (const std::string_view known : split(pattern.entry->starts, '|')) {
      if (start.starts_with(known)) return pattern.entry->kind;
    }
  }
  return MetadataKind::unknown;
}

}  // namespace repdiff
