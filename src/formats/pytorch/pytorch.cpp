#include "formats/pytorch/pytorch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "formats/numpy/member_bytes.h"
#include "formats/pytorch/checkpoint.h"
#include "model/text.h"

namespace repdiff {
namespace pytorch {
namespace {

using File = std::shared_ptr<const InputFile>;
using numpy::Member;

constexpr std::string_view kPickle = "/data.pkl";
constexpr std::string_view kLegacyMagic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";
// A checksum takes a pass of its own, so the tensors of a larger file are read without. PyTorch
// itself verifies none.
constexpr std::uint64_t kMaxVerified = std::uint64_t{16} << 20;
// These members only say how the archive was written.
constexpr auto kBookkeeping =
    std::to_array<std::string_view>({"version", ".data/version", ".data/serialization_id",
                                     ".format_version", ".storage_alignment"});

bool is_legacy(const InputFile& file) {
  const std::string start = file.read_some(0, 24);
  return start.starts_with('\x80') && start.find(kLegacyMagic) != std::string::npos;
}

// By their keys.
std::map<std::string, StorageId> storages_named(const Unpickler& unpickler) {
  std::map<std::string, StorageId> named;
  for (const Object* object : unpickler.persistent_ids()) {
    const std::optional<StorageId> id = storage_id(*object);
    if (id && named.emplace(id->key, *id).first->second.size != id->size)
      throw Error(fmt::format("its storage {} has two sizes", id->key));
  }
  return named;
}

void note_devices(const std::map<std::string, StorageId>& named, Dataset& dataset) {
  std::set<std::string> devices;
  for (const auto& [key, id] : named) devices.insert(id.device);
  if (devices.size() > devices.count("cpu") && !dataset.is_unnamed)
    dataset.attributes.push_back(
        {"@device", "", fmt::format("{}", fmt::join(devices, ", ")), true});
}

Dataset read_legacy(const File& file) {
  Unpickler unpickler(reader_of(file), file->size());
  unpickler.load();  // the magic number
  if (unpickler.load().integer != 1001) throw Unsupported("its version is not known");
  unpickler.load();  // the machine that wrote it; storages are little-endian on all
  const Object& root = unpickler.load();
  const std::map<std::string, StorageId> named = storages_named(unpickler);
  const Object& keys = unpickler.load();
  Storages storages;
  std::uint64_t at = unpickler.position();
  for (const Object* key : keys.items) {
    const auto id = named.find(key->text);
    if (id == named.end() || storages.contains(key->text))
      throw Error("its list of storages is damaged");
    const std::uint64_t size = id->second.size;
    std::uint64_t count = 0;
    if (sizeof count + size > file->size() - at) throw Error("truncated: it ends within a storage");
    file->read(at, std::as_writable_bytes(std::span(&count, 1)));
    if (count != id->second.count) throw Error("the length of a storage is damaged");
    storages[key->text] = {bytes_of(file), at + sizeof count, size};
    at += sizeof count + size;
  }
  if (at < file->size())
    throw Error(
        fmt::format("it has {} after its last storage", count_text(file->size() - at, "byte")));
  Dataset dataset = flatten(root, storages, file->size());
  note_devices(named, dataset);
  return dataset;
}

// The members of an archive that nothing has claimed yet, by their names within its one folder.
class Members {
 public:
  explicit Members(const File& file) : archive_(std::make_shared<numpy::Archive>(file)) {
    std::string folder;
    for (const Member& member : numpy::zip_members(*file)) {
      if (member.name.ends_with('/') && member.size == 0) continue;
      if (folder.empty()) folder = member.name.substr(0, member.name.find('/')) + "/";
      if (!member.name.starts_with(folder)) throw Unsupported("its members are not in one folder");
      if (!member.error.empty()) throw Unsupported(member.name + ": " + member.error);
      if (!left_.emplace(member.name.substr(folder.size()), member).second)
        throw Error(fmt::format("it holds {} twice", member.name));
    }
  }

  const std::map<std::string, Member>& left() const { return left_; }
  void drop(std::string_view name) { left_.erase(std::string(name)); }

  // PyTorch may be told to write no checksums, and then writes 0.
  Storage take(const std::string& name, bool verifies) {
    const auto node = left_.extract(name);
    if (node.empty()) throw Error(fmt::format("its member {} is missing", name));
    const Member& member = node.mapped();
    if (member.deflated || (verifies && member.crc != 0))
      return {archive_->bytes_of(member, false), 0, member.size};
    return {bytes_of(archive_->file()), member.offset, member.size};
  }

 private:
  std::shared_ptr<numpy::Archive> archive_;
  std::map<std::string, Member> left_;
};

ReadBytes reader_in(const Storage& storage) {
  return [read = storage.bytes(), start = storage.offset](
             std::uint64_t offset, std::span<std::byte> into) { read(start + offset, into); };
}

bool is_big_endian(Members& members) {
  if (!members.left().contains("byteorder")) return false;
  const Storage storage = members.take("byteorder", true);
  std::string order(std::min<std::uint64_t>(storage.size, 7), '\0');
  if (!order.empty()) reader_in(storage)(0, std::as_writable_bytes(std::span(order)));
  if (order != "little" && order != "big") throw Error("its byte order is damaged");
  return order == "big";
}

Dataset read_archive(const File& file) {
  Members members(file);
  if (!members.left().contains("data.pkl")) throw Unsupported("it has no data.pkl");
  const bool big_endian = is_big_endian(members);
  const Storage pickle = members.take("data.pkl", true);
  Unpickler unpickler(reader_in(pickle), pickle.size);
  const Object& root = unpickler.load();
  if (unpickler.position() < pickle.size)
    throw Error("there are bytes after the end of its pickle");
  const std::map<std::string, StorageId> named = storages_named(unpickler);
  Storages storages;
  for (const auto& [key, id] : named) {
    Storage& storage = storages[key] = members.take("data/" + key, file->size() <= kMaxVerified);
    storage.big_endian = big_endian;
    if (storage.size != id.size) {
      throw Error(fmt::format("its storage {} has {}, but should have {}", key,
                              count_text(storage.size, "byte"), count_text(id.size)));
    }
  }
  Dataset dataset = flatten(root, storages, file->size());
  for (const std::string_view name : kBookkeeping) members.drop(name);
  // Such as TorchScript's code.
  while (!members.left().empty()) {
    const std::string name = members.left().begin()->first;
    const Storage other = members.take(name, true);
    dataset.variables.push_back(
        variable_for("/" + name, {Element{}, {other.size}, other.offset}, other.bytes));
    dataset.is_unnamed = false;
  }
  note_devices(named, dataset);
  return dataset;
}

}  // namespace
}  // namespace pytorch

bool is_pytorch(const InputFile& file) {
  if (pytorch::is_legacy(file)) return true;
  const std::string first = numpy::first_member_name(file);
  if (first.empty()) return false;
  const std::string name = lower_case(file.name());
  if (name.ends_with(".pt") || name.ends_with(".pth")) return true;
  // Another archive may start with a pickle of that name too.
  const std::string folder = first.substr(0, first.find('/'));
  if (first != folder + std::string(pytorch::kPickle) && first != folder + "/data/0") return false;
  try {
    return std::ranges::any_of(numpy::zip_members(file), [&](const numpy::Member& member) {
      return member.name == folder + "/version" || member.name == folder + "/.data/version";
    });
  } catch (const Error&) {
    return true;  // Its reader names the damage.
  }
}

Dataset read_pytorch(const std::shared_ptr<const InputFile>& file) {
  Dataset dataset;
  try {
    dataset = pytorch::is_legacy(*file) ? pytorch::read_legacy(file) : pytorch::read_archive(file);
    std::set<std::string_view> names;
    for (const Variable& variable : dataset.variables) {
      if (!names.insert(variable.name).second)
        throw pytorch::Unsupported(fmt::format("it holds two values named {}", variable.name));
    }
  } catch (const pytorch::Unsupported& cause) {
    dataset = {};
    dataset.why_untyped = fmt::format("it is not read as a PyTorch file, since {}", cause.what());
  }
  dataset.format = "PyTorch";
  dataset.keep_order = true;
  dataset.ordered = dataset.variables.size();
  return dataset;
}

}  // namespace repdiff
