#include "formats/fingerprint/record.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "model/hash.h"
#include "model/text.h"

namespace repdiff::fingerprint {
namespace {

constexpr std::string_view kVersion = "1";
constexpr std::string_view kBase64 =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
// The least, the greatest and the norm come first. The count has six bytes, and comes last.
constexpr std::size_t kLeading = 3;
constexpr std::size_t kCountBytes = 6;

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char& letter : text) {
    // Editors drop a blank at the end of a line.
    const bool is_plain =
        letter >= (&letter == &text.back() ? '!' : ' ') && letter <= '~' && letter != '%';
    safe += is_plain ? std::string(1, letter)
                     : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return safe;
}

std::string unescaped(std::string_view safe) {
  std::string text;
  for (std::size_t i = 0; i < safe.size(); ++i) {
    if (safe[i] != '%') {
      text += safe[i];
    } else {
      text += static_cast<char>(integer_from<unsigned char>(safe.substr(i + 1, 2), 16));
      i += 2;
    }
  }
  return text;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  for (std::string_view& line : lines) {
    if (line.ends_with('\r')) line.remove_suffix(1);
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

std::string end_line(std::span<const std::string_view> lines) {
  std::uint64_t hash = 0;
  for (const std::string_view line : lines) hash = hash_of(line, hash);
  return fmt::format("end\tchecksum={:016x}", hash);
}

}  // namespace

std::string full_text(double number) {
  return std::isnan(number) ? fmt::format("nan{:x}", std::bit_cast<std::uint64_t>(number))
                            : fmt::to_string(number);
}

double number_from(std::string_view text) {
  if (text.starts_with("nan")) return std::bit_cast<double>(integer_from(text.substr(3), 16));
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    throw Error("a field holds no number");
  return number;
}

std::string line_options(const ReadOptions& options) {
  std::set<std::string> words;
  for (const std::string& pattern : options.ignore_lines)
    words.insert(" --ignore-lines " + shell_quoted(pattern));
  for (const std::string& pattern : options.only_lines)
    words.insert(" --only-lines " + shell_quoted(pattern));
  return words.empty() ? "all lines"
                       : std::accumulate(words.begin(), words.end(), std::string()).substr(1);
}

std::string part_text(const SketchPart& part) {
  std::vector<double> numbers = {part.values.least, part.values.greatest, part.norm};
  numbers.insert(numbers.end(), part.sums.begin(), part.sums.end());
  numbers.push_back(std::bit_cast<double>(part.count));
  const auto bytes =
      std::as_bytes(std::span(numbers)).first(8 * (numbers.size() - 1) + kCountBytes);
  std::string text;
  unsigned held = 0;
  unsigned bits = 0;
  for (const std::byte byte : bytes) {
    held = held << 8 | std::to_integer<unsigned>(byte);
    for (bits += 8; bits >= 6; bits -= 6) text += kBase64[held >> (bits - 6) & 63];
  }
  return bits > 0 ? text + kBase64[held << (6 - bits) & 63] : text;
}

SketchPart part_from(std::string_view text, std::size_t sums) {
  std::vector<unsigned char> bytes;
  unsigned held = 0;
  unsigned bits = 0;
  for (const char letter : text) {
    const std::size_t digit = kBase64.find(letter);
    if (digit == kBase64.npos) throw Error("a sketch is not in base64");
    held = held << 6 | static_cast<unsigned>(digit);
    for (bits += 6; bits >= 8; bits -= 8)
      bytes.push_back(static_cast<unsigned char>(held >> (bits - 8)));
  }
  if (bytes.size() != 8 * (kLeading + sums) + kCountBytes)
    throw Error("a sketch has another length");
  std::vector<double> numbers(kLeading + sums + 1);
  std::ranges::copy(bytes, reinterpret_cast<unsigned char*>(numbers.data()));
  if (!std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); }))
    throw Error("a sketch is not finite");
  return {std::bit_cast<std::uint64_t>(numbers.back()),
          {numbers[0], numbers[1]},
          numbers[2],
          {numbers.begin() + kLeading, numbers.end() - 1}};
}

Record Record::from(std::string_view line) {
  Record record{std::string(line.substr(0, line.find('\t')))};
  const std::vector<std::string_view> fields = split(line, '\t');
  for (std::size_t i = 1; i < fields.size(); ++i) {
    const std::size_t sign = fields[i].find('=');
    if (sign == std::string_view::npos) throw Error("a field has no key");
    record.add(std::string(fields[i].substr(0, sign)), unescaped(fields[i].substr(sign + 1)));
  }
  return record;
}

std::string Record::line() const {
  std::string line = kind_;
  for (const auto& [key, value] : fields_) line += fmt::format("\t{}={}", key, escaped(value));
  return line + '\n';
}

std::string Record::text(std::string_view key, std::string_view otherwise) const {
  const auto found =
      std::ranges::find_if(fields_, [&](const auto& field) { return field.first == key; });
  return found != fields_.end() ? found->second : std::string(otherwise);
}

std::vector<std::string> Record::all(std::string_view key) const {
  std::vector<std::string> values;
  for (const auto& [own, value] : fields_) {
    if (own == key) values.push_back(value);
  }
  return values;
}

std::string sealed(std::string_view lines) {
  const std::string text = fmt::format("{}{}\n{}", kSignature, kVersion, lines);
  return text + end_line(lines_of(text)) + '\n';
}

std::vector<std::string_view> unsealed(std::string_view text) {
  const std::size_t start = text.find(kSignature);
  if (start == text.npos) throw Error("it is no fingerprint");
  std::vector<std::string_view> lines = lines_of(text.substr(start));
  if (const std::string_view version = lines.front().substr(kSignature.size());
      version != kVersion) {
    throw Error(fmt::format(
        "it is a fingerprint of version {}, and this repdiff reads version {}; use a newer one",
        excerpt(version, 0), kVersion));
  }
  if (lines.back() != end_line(std::span(lines).first(lines.size() - 1)))
    throw Error(
        "the fingerprint is cut, edited or damaged, since its checksum does not hold; make it "
        "again");
  return {lines.begin() + 1, lines.end() - 1};
}

}  // namespace repdiff::fingerprint
