// The loops of a sketch, in plain C++ that the compiler vectorises for each target. They are
// included inside that target's namespace.

// Leaves zeros in place of what is not finite or is huge, and the huge values in `huge`, which is
// not written unless there are some of either.
inline BlockScan scan_block(double* __restrict values, double* __restrict huge, std::size_t count,
                            std::uint64_t first_position) {
  const BlockScan none;
  std::uint64_t first = 0;
  std::uint64_t second = 0;
  std::int64_t least = none.least;
  std::int64_t greatest = none.greatest;
  std::uint64_t key = first_position * kPositionStep;
  for (std::size_t i = 0; i < count; ++i, key += kPositionStep) {
    const auto bits = std::bit_cast<std::int64_t>(values[i]);
    add_to_hash(first, second, static_cast<std::uint64_t>(bits) ^ key);
    least = std::min(least, in_value_order(bits));
    greatest = std::max(greatest, in_value_order(bits));
  }
  constexpr auto kHuge = std::bit_cast<std::int64_t>(kLeastFillValue);
  if (greatest < kHuge && least >= -kHuge) return {{first, second}, 0, 0, 0, 0, least, greatest};

  constexpr auto kInfinity = std::bit_cast<std::int64_t>(std::numeric_limits<double>::infinity());
  std::uint64_t mask_hash = 0;
  std::uint64_t huge_hash = 0;
  std::uint64_t masked = 0;
  std::uint64_t non_finite = 0;
  std::uint64_t taken_out = 0;
  least = none.least;
  greatest = none.greatest;
  key = first_position * kPositionStep;
  // Masks of all ones stand for conditions, since the compiler would keep some branches.
  const auto where = [](bool condition) { return -static_cast<std::int64_t>(condition); };
  for (std::size_t i = 0; i < count; ++i, key += kPositionStep) {
    const auto bits = std::bit_cast<std::int64_t>(values[i]);
    const std::int64_t size = bits & std::numeric_limits<std::int64_t>::max();
    const std::int64_t is_out = where(size >= kHuge);
    const std::int64_t is_non_finite = where(size >= kInfinity);
    // All NaNs are alike.
    const auto kind = static_cast<std::uint64_t>(bits | where(size > kInfinity));
    mask_hash += scrambled(kind ^ key) & static_cast<std::uint64_t>(is_non_finite);
    huge_hash += scrambled(kind ^ key) & static_cast<std::uint64_t>(is_out & ~is_non_finite);
    masked -= static_cast<std::uint64_t>(where(bits == static_cast<std::int64_t>(kMaskBits)));
    non_finite -= static_cast<std::uint64_t>(is_non_finite);
    taken_out -= static_cast<std::uint64_t>(is_out);
    least = std::min(least, (in_value_order(bits) & ~is_out) | (none.least & is_out));
    greatest = std::max(greatest, (in_value_order(bits) & ~is_out) | (none.greatest & is_out));
    huge[i] = std::bit_cast<double>(bits & is_out & ~is_non_finite) * (1 / kHugeUnit);
    values[i] = std::bit_cast<double>(bits & ~is_out);
  }
  return {{first, second},        mask_hash, masked,   non_finite,
          taken_out - non_finite, least,     greatest, huge_hash};
}

// The first of the sums is for digits of the unit 2^(kPlaceBits * top), which must hold the
// greatest.
inline void add_to_sketch(DigitSums& sums, int top, const double* values, std::size_t count,
                          std::uint64_t first_position) {
  constexpr std::size_t kMostRows = kSketchBlock / kSketchRow + 1;
  // Each row is there twice, so that it can be read from any column on.
  alignas(64) std::array<std::array<double, 2 * kSketchRow>, kMostRows> products;
  std::array<std::size_t, kMostRows> rotations{};
  std::array<double, kSketchRow> padded{};
  std::size_t rows = 0;
  for (std::size_t done = 0; done < count; ++rows) {
    const std::size_t column = (first_position + done) % kSketchRow;
    const std::size_t length = std::min(kSketchRow - column, count - done);
    const std::uint64_t hash =
        scrambled(((first_position + done) / kSketchRow + 1) * kPositionStep);
    const double* row = values + done;
    if (length < kSketchRow) {
      padded.fill(0);
      std::copy_n(row, length, padded.begin() + column);
      row = padded.data();
    }
    const double* weights = &kSketchWeights[hash % kWeightOffsets];
    for (std::size_t i = 0; i < kSketchRow; ++i)
      products[rows][i] = products[rows][i + kSketchRow] = row[i] * weights[i];
    rotations[rows] = hash / kWeightOffsets % kSketchRow;
    done += length;
  }
  // Adding one of these rounds to its place, and leaves the digit in the last bits.
  std::array<double, kPlaces> anchors{};
  for (std::size_t k = 0; k < kPlaces; ++k)
    anchors[k] = 1.5 * power_of_two(52 + kPlaceBits * (top - static_cast<int>(k)));
  alignas(64) std::array<std::array<std::uint64_t, kSketchRow>, kPlaces> own{};
  for (std::size_t row = 0; row < rows; ++row) {
    const double* rotated = &products[row][rotations[row]];
    for (std::size_t i = 0; i < kSketchRow; ++i) {
      double rest = rotated[i];
      for (std::size_t k = 0; k < kPlaces; ++k) {
        const double rounded = rest + anchors[k];
        own[k][i] += std::bit_cast<std::uint64_t>(rounded);
        rest -= rounded - anchors[k];
      }
    }
  }
  for (std::size_t k = 0; k < kPlaces; ++k) {
    const std::uint64_t excess = rows * std::bit_cast<std::uint64_t>(anchors[k]);
    for (std::size_t i = 0; i < kSketchRow; ++i)
      sums[k][i] += static_cast<std::int64_t>(own[k][i] - excess);
  }
}
