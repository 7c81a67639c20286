// The members of Layout that convert between objects, values and lanes.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <numbers>
#include <tickline/text.hpp>

#include "game/layout.hpp"
#include "game/rotation.hpp"
#include "game/rounding.hpp"

namespace tickline {
namespace {

using detail::Storage;

constexpr double full_turn = 2 * std::numbers::pi;

std::uint32_t quantize_angle(double radians, unsigned bits) {
  if (!(std::abs(radians) < 1e9)) return 0;
  const std::int64_t steps = nearest_integer(radians / full_turn * static_cast<double>(low_bits(bits) + 1));
  return static_cast<std::uint32_t>(static_cast<std::uint64_t>(steps) & low_bits(bits));
}

double dequantize_angle(std::uint32_t lane, unsigned bits) {
  return static_cast<std::int32_t>(lane << (32 - bits)) * (full_turn / 0x1p32);
}

template <class T>
double load_as(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return static_cast<double>(value);
}

template <class T>
void store_as(std::byte* at, auto number) {
  const auto value = static_cast<T>(number);
  std::memcpy(at, &value, sizeof value);
}

double load(Storage storage, const std::byte* at) {
  switch (storage) {
    case Storage::i8:
      return load_as<std::int8_t>(at);
    case Storage::i16:
      return load_as<std::int16_t>(at);
    case Storage::u16:
      return load_as<std::uint16_t>(at);
    case Storage::i32:
      return load_as<std::int32_t>(at);
    case Storage::u32:
      return load_as<std::uint32_t>(at);
    case Storage::i64:
      return load_as<std::int64_t>(at);
    case Storage::u64:
      return load_as<std::uint64_t>(at);
    case Storage::fixed:
      return load_as<std::int64_t>(at) / Fixed::raw_one;
    case Storage::f32:
      return load_as<float>(at);
    case Storage::f64:
      return load_as<double>(at);
    case Storage::angle:
      return load_as<std::int32_t>(at) * (full_turn / 0x1p32);
    default:
      return load_as<std::uint8_t>(at);
  }
}

void store(Storage storage, std::byte* at, double value) {
  switch (storage) {
    case Storage::i16:
    case Storage::u16:
      store_as<std::uint16_t>(at, nearest_integer(value));
      break;
    case Storage::i32:
    case Storage::u32:
      store_as<std::uint32_t>(at, nearest_integer(value));
      break;
    case Storage::i64:
    case Storage::u64:
      store_as<std::uint64_t>(at, nearest_integer(value));
      break;
    case Storage::fixed:
      store_as<std::int64_t>(at, nearest_integer(value * Fixed::raw_one));
      break;
    case Storage::f32:
      store_as<float>(at, value);
      break;
    case Storage::f64:
      store_as<double>(at, value);
      break;
    case Storage::angle:
      store_as<std::uint32_t>(at, quantize_angle(value, 32));
      break;
    default:
      store_as<std::uint8_t>(at, nearest_integer(value));
      break;
  }
}

/// Only quaternions have several stored parts, and those are Fixed or float.
std::size_t part_size(Storage storage) { return storage == Storage::f32 ? sizeof(float) : sizeof(Fixed); }

void store_leaf(const Leaf& leaf, const double* values, std::byte* at) {
  for (std::size_t part = 0; part < leaf.lane_count; ++part) {
    store(leaf.storage, at + part * part_size(leaf.storage), values[part]);
  }
}

std::uint32_t clamp_to_steps(double steps, std::int64_t min, std::int64_t max) {
  const double within = std::clamp(std::isnan(steps) ? 0 : steps, static_cast<double>(min), static_cast<double>(max));
  return static_cast<std::uint32_t>(nearest_integer(within) - min);
}

void quantize_text(const Leaf& leaf, const double* values, std::uint32_t* lanes) {
  for (std::size_t i = 0; i < leaf.lane_count; ++i) lanes[i] = clamp_to_steps(values[i], 0, 0xffffffff);
  char* text = reinterpret_cast<char*>(lanes);
  const std::size_t kept = detail::valid_utf8_prefix({text, leaf.count}).size();
  std::fill(text + kept, text + sizeof(std::uint32_t) * leaf.lane_count, '\0');
}

void quantize_leaf(const Leaf& leaf, const double* values, std::uint32_t* lanes) {
  switch (leaf.kind) {
    case Kind::quaternion:
      quantize_rotation(values, leaf.count, lanes);
      break;
    case Kind::text:
      quantize_text(leaf, values, lanes);
      break;
    case Kind::angle:
      *lanes = quantize_angle(*values, leaf.count);
      break;
    default:
      *lanes = clamp_to_steps(*values * leaf.steps_per_unit, leaf.min, leaf.max);
  }
}

void dequantize_leaf(const Leaf& leaf, const std::uint32_t* lanes, double* values) {
  switch (leaf.kind) {
    case Kind::quaternion:
      dequantize_rotation(lanes, leaf.count, values);
      break;
    case Kind::text:
      std::copy_n(lanes, leaf.lane_count, values);
      return;
    case Kind::angle:
      *values = dequantize_angle(*lanes, leaf.count);
      break;
    default:
      *values = static_cast<double>(leaf.min + *lanes) * leaf.step;
  }
}

}  // namespace

void Layout::quantize(const double* values, std::uint32_t* lanes) const {
  for (const Leaf& leaf : leaves_) quantize_leaf(leaf, values + leaf.first_lane, lanes + leaf.first_lane);
}

void Layout::dequantize(const std::uint32_t* lanes, double* values) const {
  for (const Leaf& leaf : leaves_) dequantize_leaf(leaf, lanes + leaf.first_lane, values + leaf.first_lane);
}

void Layout::object_to_lanes(const void* object, std::uint32_t* lanes) const {
  for (const Leaf& leaf : leaves_) {
    const std::byte* at = static_cast<const std::byte*>(object) + leaf.offset;
    if (leaf.kind == Kind::text) {
      lanes[leaf.first_lane + leaf.lane_count - 1] = 0;
      std::memcpy(lanes + leaf.first_lane, at, leaf.count);
      continue;
    }
    std::array<double, 4> values{};
    for (std::size_t part = 0; part < leaf.lane_count; ++part) {
      values[part] = load(leaf.storage, at + part * part_size(leaf.storage));
    }
    quantize_leaf(leaf, values.data(), lanes + leaf.first_lane);
  }
}

void Layout::lanes_to_object(const std::uint32_t* lanes, void* object) const {
  for (const Leaf& leaf : leaves_) {
    std::byte* at = static_cast<std::byte*>(object) + leaf.offset;
    if (leaf.kind == Kind::text) {
      std::memcpy(at, lanes + leaf.first_lane, leaf.count);
      continue;
    }
    std::array<double, 4> values{};
    dequantize_leaf(leaf, lanes + leaf.first_lane, values.data());
    store_leaf(leaf, values.data(), at);
  }
}

void Layout::values_to_object(const double* values, void* object) const {
  for (const Leaf& leaf : leaves_) {
    std::byte* at = static_cast<std::byte*>(object) + leaf.offset;
    if (leaf.kind != Kind::text) {
      store_leaf(leaf, values + leaf.first_lane, at);
      continue;
    }
    for (std::size_t i = 0; i < leaf.count; ++i) {
      at[i] = static_cast<std::byte>(static_cast<std::uint32_t>(values[leaf.first_lane + i / 4]) >> (i % 4 * 8));
    }
  }
}

void detail::Record::read_into(void* object) const { layout->lanes_to_object(lanes, object); }

void detail::write_record(const Layout& layout, const void* object, std::uint32_t* lanes) {
  layout.object_to_lanes(object, lanes);
}

}  // namespace tickline
