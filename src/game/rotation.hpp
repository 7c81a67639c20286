#pragma once

#include <array>
#include <cstdint>

// Smallest three: a unit quaternion is the index of its largest part, made positive, and the three others.

namespace tickline {

/// The greatest size of a sent part. Its lane holds the part plus this.
constexpr std::int64_t rotation_limit(unsigned bits) { return (std::int64_t{1} << (bits - 1)) - 1; }

/// From x, y, z, w of any length. Zero, NaN or infinity gives no rotation. Quantizing the result changes nothing.
void quantize_rotation(const double* parts, unsigned bits, std::uint32_t* lanes);
void dequantize_rotation(const std::uint32_t* lanes, unsigned bits, double* parts);
bool is_canonical_rotation(const std::uint32_t* lanes, unsigned bits);

/// The three lanes that the same rotation would have if it left out the part `index`. They may be out of range.
std::array<std::int64_t, 3> reindex_rotation(const std::uint32_t* lanes, unsigned bits, std::uint32_t index);

}  // namespace tickline
