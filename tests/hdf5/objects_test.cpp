// Links, data in other files, attributes and files that cannot be opened.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

#include "formats/hdf5/hdf5.h"
#include "formats/hdf5/watchdog.h"
#include "hdf5/writer.h"
#include "support/catch.h"
#include "support/read.h"
#include "support/scratch.h"

namespace repdiff::test {
namespace {

namespace fs = std::filesystem;
using Values = std::vector<double>;
using Texts = std::vector<std::string>;

const Values kValues = {1, 2, 3, 4};

Id add_values(hid_t parent, const std::string& name, hsize_t count = 4) {
  return add_dataset(parent, name, H5T_NATIVE_DOUBLE, {count}, kValues.data());
}

void hard_link(hid_t file, const std::string& target, const std::string& name) {
  ok(H5Lcreate_hard(file, target.c_str(), file, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

void soft_link(hid_t file, const char* target, const char* name) {
  ok(H5Lcreate_soft(target, file, name, H5P_DEFAULT, H5P_DEFAULT));
}

void external_link(hid_t file, const char* target_file, const char* target, const char* name) {
  ok(H5Lcreate_external(target_file, target, file, name, H5P_DEFAULT, H5P_DEFAULT));
}

Id slab(Id whole, hsize_t start, hsize_t stride, hsize_t count, hsize_t block) {
  ok(H5Sselect_hyperslab(whole, H5S_SELECT_SET, &start, &stride, &count, &block));
  return whole;
}

// Four values, taken from `selection` of a source.
void add_virtual(hid_t file, const char* name, const char* source_file, const char* source,
                 hid_t selection) {
  const Id properties = own(H5Pcreate(H5P_DATASET_CREATE));
  ok(H5Pset_virtual(properties, space({4}), source_file, source, selection));
  add_dataset(file, name, H5T_NATIVE_DOUBLE, {4}, nullptr, properties);
}

class WorkingDirectory {
 public:
  explicit WorkingDirectory(const fs::path& path) { fs::current_path(path); }
  ~WorkingDirectory() { fs::current_path(previous_); }

 private:
  fs::path previous_ = fs::current_path();
};

TEST_CASE("objects are listed under each name, and links that loop or dangle by their target") {
  const Scratch scratch;
  add_values(create_group(create_file(scratch.path("other.h5")), "far"), "y");
  scratch.write("junk.h5", "not an HDF5 file");
  {
    const Id file = create_file(scratch.path("a.h5"));
    add_values(create_group(file, "g"), "x");
    hard_link(file, "g/x", "hard");
    hard_link(file, "/", "g/up");
    soft_link(file, "/g", "soft");
    soft_link(file, "/loop", "loop");
    soft_link(file, "/no/where", "dangling");
    external_link(file, "other.h5", "/far", "external");
    external_link(file, "absent.h5", "/x", "lost");
    external_link(file, "other.h5", "/none", "moved");
    soft_link(file, "/moved", "relayed");
    external_link(file, "junk.h5", "/x", "unreadable");
  }
  const Dataset dataset = read_back(scratch.path("a.h5"));
  CHECK(names_in(dataset) == Texts{"dangling", "external/y", "g/up", "g/x", "hard", "loop", "lost",
                                   "moved", "relayed", "soft/up", "soft/x", "unreadable"});
  for (const char* name : {"external/y", "hard", "soft/x"})
    CHECK(read_values(variable_named(dataset, name)) == kValues);
  CHECK(read_texts(variable_named(dataset, "g/up")) == Texts{"link to /"});
  CHECK(read_texts(variable_named(dataset, "lost")) == Texts{"link to /x in absent.h5"});
  for (const char* name : {"lost", "moved", "relayed"})
    CHECK_THAT(variable_named(dataset, name).unreachable, mentions("cannot be found"));
  CHECK(variable_named(dataset, "dangling").unreachable.empty());
  CHECK(dataset.notes.size() == 2);
  CHECK_THAT(variable_named(dataset, "unreadable").error, mentions("junk.h5"));
}

TEST_CASE("groups with exponentially many paths are listed in linear time") {
  const Scratch scratch;
  {
    const Id file = create_file(scratch.path("a.h5"));
    std::string path;
    for (int depth = 0; depth < 60; ++depth, path += "/a") {
      create_group(file, path + "/a");
      hard_link(file, path + "/a", path + "/b");
    }
    add_values(file, path + "/x");
  }
  const Dataset dataset = read_back(scratch.path("a.h5"));
  CHECK(dataset.variables.size() < 1000);
  CHECK(read_values(dataset.variables.at(0)) == kValues);
}

TEST_CASE("groups nested past the limit are an error") {
  const Scratch scratch;
  {
    Id group = create_file(scratch.path("a.h5"));
    for (int depth = 0; depth < 300; ++depth) group = create_group(group, "g");
  }
  CHECK_THAT(read_back(scratch.path("a.h5")).variables.at(0).error, mentions("256 deep"));
}

TEST_CASE("a virtual dataset needs all of its sources") {
  const Scratch scratch;
  {
    const Id source = create_file(scratch.path("100%.h5"));
    add_values(source, "full");
    add_values(source, "short", 3);
    const Id file = create_file(scratch.path("a.h5"));
    add_virtual(file, "good", "100%%.h5", "full", space({4}));
    add_virtual(file, "nested", ".", "good", slab(space({4}), 0, 1, 4, 1));
    add_virtual(file, "no file", "absent.h5", "full", space({4}));
    add_virtual(file, "no dataset", "100%%.h5", "absent", space({4}));
    add_virtual(file, "short", "100%%.h5", "short", space({4}));
    add_virtual(file, "short slab", "100%%.h5", "full", slab(space({9}), 1, 1, 4, 1));
    add_virtual(file, "broken inside", ".", "no file", space({4}));
    add_virtual(file, "loop", ".", "loop", space({4}));
  }
  const Dataset dataset = read_back(scratch.path("a.h5"));
  CHECK(read_values(variable_named(dataset, "good")) == kValues);
  CHECK(read_values(variable_named(dataset, "nested")) == kValues);
  CHECK_THAT(variable_named(dataset, "no file").error, mentions("absent.h5, which is missing"));
  CHECK_THAT(variable_named(dataset, "no dataset").error, mentions("source absent"));
  CHECK_THAT(variable_named(dataset, "short").error, mentions("size"));
  CHECK_THAT(variable_named(dataset, "short slab").error, mentions("size"));
  CHECK_THAT(variable_named(dataset, "broken inside").error, mentions("absent.h5"));
  CHECK_THAT(variable_named(dataset, "loop").error, mentions("loop"));
}

TEST_CASE("an unlimited virtual dataset needs sources that keep pace with each other") {
  const Scratch scratch;
  const hsize_t odd_count = GENERATE(2, 1);
  {
    const Id file = create_file(scratch.path("a.h5"));
    const auto endless = [](hsize_t start, hsize_t stride) {
      return slab(space({0}, {H5S_UNLIMITED}), start, stride, H5S_UNLIMITED, 1);
    };
    const Id numbered = own(H5Pcreate(H5P_DATASET_CREATE));
    const Id growing = own(H5Pcreate(H5P_DATASET_CREATE));
    for (const hsize_t odd : {0, 1}) {
      const std::string name = odd == 1 ? "odd" : "even";
      const hsize_t count = odd == 1 ? odd_count : 3;
      add_values(file, name, count);
      for (hsize_t i = 0; i < count; ++i)
        add_dataset(file, name + std::to_string(i), H5T_NATIVE_DOUBLE, {1}, &kValues[i]);
      ok(H5Pset_virtual(numbered, endless(odd, 2), ".", (name + "%b").c_str(), space({1})));
      ok(H5Pset_virtual(growing, endless(odd, 2), ".", name.c_str(), endless(0, 1)));
    }
    own(H5Dcreate2(file, "numbered", H5T_NATIVE_DOUBLE, space({0}, {H5S_UNLIMITED}), H5P_DEFAULT,
                   numbered, H5P_DEFAULT));
    own(H5Dcreate2(file, "growing", H5T_NATIVE_DOUBLE, space({0}, {H5S_UNLIMITED}), H5P_DEFAULT,
                   growing, H5P_DEFAULT));
  }
  const Dataset dataset = read_back(scratch.path("a.h5"));
  for (const char* name : {"numbered", "growing"}) {
    CAPTURE(name);
    if (odd_count == 2) {
      CHECK(read_values(variable_named(dataset, name)) == Values{1, 1, 2, 2, 3});
    } else {
      CHECK_THAT(variable_named(dataset, name).error, mentions("source odd"));
    }
  }
}

TEST_CASE("data in other files is found beside the input, never in the working directory") {
  const Scratch beside;
  const Scratch elsewhere;
  {
    const Id file = create_file(beside.path("a.h5"));
    const Id properties = own(H5Pcreate(H5P_DATASET_CREATE));
    ok(H5Pset_external(properties, "raw", 1, 2));
    ok(H5Pset_external(properties, "raw", 4, H5F_UNLIMITED));
    add_dataset(file, "external", H5T_STD_I8LE, {4}, nullptr, properties);
    external_link(file, "source.h5", "/x", "link");
    add_virtual(file, "virtual", "source.h5", "x", space({4}));
    add_virtual(file, "virtual by link", ".", "link", space({4}));
  }
  elsewhere.write("raw", "xxxxxxxx");
  add_dataset(create_file(elsewhere.path("source.h5")), "x", H5T_STD_I8LE, {4}, "xxxx");
  const WorkingDirectory directory(elsewhere.path(""));

  SECTION("present") {
    beside.write("raw", "-\1\2-\3\4");
    add_values(create_file(beside.path("source.h5")), "x");
    for (const Variable& variable : read_back(beside.path("a.h5")).variables)
      CHECK(read_values(variable) == kValues);
  }
  SECTION("absent") {
    const Dataset dataset = read_back(beside.path("a.h5"));
    CHECK_THAT(variable_named(dataset, "external").error, mentions("raw"));
    CHECK(variable_named(dataset, "link").dtype == DType::text);
    CHECK_THAT(variable_named(dataset, "virtual").error, mentions("missing"));
    CHECK_THAT(variable_named(dataset, "virtual by link").error, mentions("missing"));
  }
  SECTION("short") {
    beside.write("raw", "-\1\2-\3");
    CHECK_THAT(variable_named(read_back(beside.path("a.h5")), "external").error,
               mentions("too short"));
  }
}

TEST_CASE("attributes are required, variables, encoding or provenance") {
  const Scratch scratch;
  {
    const Id file = create_file(scratch.path("a.h5"));
    add_text_attribute(file, "calendar", "noleap");
    add_text_attribute(file, "history", "made today");
    add_values(file, "lat");
    const Id group = create_group(file, "g");
    add_text_attribute(add_values(group, "when"), "units", "days since 2000-01-01");
    const Id x = add_values(group, "x");
    add_text_attribute(x, "Units", "K");
    add_text_attribute(x, "coordinates", "lat");
    add_attribute(x, "_FillValue", H5T_NATIVE_DOUBLE, {1}, kValues.data());
    add_attribute(x, "scale_factor", H5T_STD_I16BE, {}, "\0\2");
    add_attribute(x, "valid_range", H5T_NATIVE_DOUBLE, {2}, kValues.data());
    add_attribute(x, "z", compound(16, {{"r", 0, H5T_NATIVE_DOUBLE}, {"i", 8, H5T_NATIVE_DOUBLE}}),
                  {2}, kValues.data());
    add_values(group, "x@z.r");
  }
  const Dataset dataset = read_back(scratch.path("a.h5"));
  CHECK(names_in(dataset) == Texts{"g/when", "g/x", "g/x@_FillValue", "g/x@scale_factor",
                                   "g/x@valid_range", "g/x@z.i", "g/x@z.r", "g/x@z.r (2)", "lat"});
  const Variable& x = variable_named(dataset, "g/x");
  CHECK(meaning_text(x) == "units=K");
  CHECK(read_values(x) == kValues);
  CHECK(x.role == Role::data);
  CHECK(variable_named(dataset, "lat").role == Role::coordinate);
  CHECK(variable_named(dataset, "g/when").role == Role::coordinate);

  const Variable& fill = variable_named(dataset, "g/x@_FillValue");
  CHECK((fill.is_attribute && fill.owner == "g/x" && fill.shape.empty()));
  CHECK(read_values(variable_named(dataset, "g/x@scale_factor")) == Values{2});
  CHECK(read_values(variable_named(dataset, "g/x@z.i")) == Values{2, 4});
  CHECK(variable_named(dataset, "g/x@scale_factor").role == Role::definition);
  Texts texts;
  for (const TextAttribute& each : dataset.attributes)
    texts.push_back(each.name + (each.is_provenance ? " notes " : " is ") + each.text);
  CHECK(texts ==
        Texts{"@calendar is noleap", "@history notes made today", "g/x@coordinates is lat"});
}

TEST_CASE("an endless loop ends with status 2 and the file's name") {
  const Scratch scratch;
  const InputFile input(scratch.write("looping.h5", "x"));
  const std::string log = scratch.write("log", "");
  const pid_t child = ::fork();
  if (child == 0) {
    ::dup2(::open(log.c_str(), O_WRONLY), STDERR_FILENO);
    const hdf5::Watchdog watchdog(input, 0.02);
    while (std::clock() < 5 * CLOCKS_PER_SEC) {
    }
    ::_exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  CHECK(WEXITSTATUS(status) == 2);
  CHECK_THAT(file_bytes(log), mentions("looping.h5: damaged"));
}

TEST_CASE("a truncated file, or one that is being written, is refused") {
  const Scratch scratch;
  const std::string path = scratch.path("a.h5");
  add_values(create_file(path), "x");
  CHECK_FALSE(is_hdf5(InputFile(scratch.write("text", std::string(3000, 'x')))));

  const int writer = ::open(path.c_str(), O_RDWR);
  REQUIRE(::flock(writer, LOCK_EX) == 0);
  CHECK_THROWS_WITH(read_back(path), mentions("open for writing"));
  ::close(writer);

  fs::resize_file(path, fs::file_size(path) - 1);
  CHECK_THROWS_WITH(read_back(path), mentions("truncated"));
}

}  // namespace
}  // namespace repdiff::test
