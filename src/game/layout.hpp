#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <tickline/detail/game_type.hpp>
#include <utility>
#include <vector>

#include "base/bits.hpp"

// A struct has three forms. The object is the game's own. Values are doubles in natural units, for blending and for
// other languages. Lanes are whole numbers from 0, and are the state itself. Values and lanes match one to one.

namespace tickline {

using detail::Audience;
using detail::Field;
using detail::Kind;
using detail::ViewLag;
using Lanes = std::vector<std::uint32_t>;

enum class LaneKind : std::uint8_t {
  /// A quantity, which tends to keep its speed.
  linear,
  /// The same, but `max` is next to 0.
  circular,
  /// A label: its last values say nothing of the next.
  discrete,
  /// Which part a quaternion leaves out. Its three other parts follow.
  rotation_index,
};

struct LaneInfo {
  std::uint32_t max = 0;
  /// The lane's most likely value, which is cheapest to send whole.
  std::uint32_t usual = 0;
  std::uint8_t bits = 0;
  LaneKind kind = LaneKind::discrete;
  bool once = false;
  Audience audience = Audience::everyone;
};

/// A field that has no parts of its own.
struct Leaf {
  Kind kind = Kind::boolean;
  detail::Storage storage = detail::Storage::none;
  bool interpolated = false;
  bool once = false;
  Audience audience = Audience::everyone;
  std::uint32_t count = 0;
  std::uint32_t first_lane = 0;
  std::uint32_t lane_count = 1;
  std::size_t offset = 0;
  std::int64_t min = 0;
  std::int64_t max = 0;
  double step = 1;
  double steps_per_unit = 1;
  /// Such as `position.x` or `pillars[2].radius`.
  std::string path;
};

/// Appends the leaves of `field`, which is at `offset` in its object. Tables are passed over.
void flatten(const Field& field, const std::string& path, std::size_t offset, std::vector<Leaf>& leaves);

/// The most bits that a leaf takes when sent whole.
std::size_t whole_bits_of(const Leaf& leaf);

class Layout {
 public:
  Layout() = default;
  explicit Layout(std::span<const Leaf> leaves);
  static Layout of(const Field& structure);

  /// A lane that belongs to the engine and to no field.
  void add_label(std::uint32_t max, std::uint32_t usual);

  std::span<const Leaf> leaves() const { return leaves_; }
  std::span<const LaneInfo> lanes() const { return lanes_; }
  std::size_t size() const { return lanes_.size(); }
  /// Lanes that belong to fields. They come first.
  std::size_t value_count() const { return value_count_; }
  /// The first lane of each quaternion.
  std::span<const std::uint32_t> rotations() const { return rotations_; }
  std::size_t max_whole_bits() const { return max_whole_bits_; }
  Lanes usual_lanes() const;

  /// Whether any field is for just that audience.
  bool has_fields_for(Audience audience) const { return (audiences_ >> std::to_underlying(audience) & 1U) != 0; }
  bool has_hidden_fields() const { return audiences_ > 1; }
  /// Gives their usual values to the lanes that are for a narrower audience than `viewer`.
  void hide(Audience viewer, std::uint32_t* lanes) const;

  /// Whether each `Seat` field is `none` or below `count`.
  bool seats_are_below(int count, const std::uint32_t* lanes) const;

  /// Clamps and rounds. NaN counts as 0, and text ends where it stops being UTF-8.
  void quantize(const double* values, std::uint32_t* lanes) const;
  void dequantize(const std::uint32_t* lanes, double* values) const;

  void object_to_lanes(const void* object, std::uint32_t* lanes) const;
  void lanes_to_object(const std::uint32_t* lanes, void* object) const;
  void values_to_object(const double* values, void* object) const;

  void write_whole(BitWriter& out, const std::uint32_t* lanes) const;
  /// Fails the reader unless `quantize` could have made what it reads.
  void read_whole(BitReader& in, std::uint32_t* lanes) const;

 private:
  void add_lane(LaneInfo lane);

  std::vector<Leaf> leaves_;
  std::vector<LaneInfo> lanes_;
  std::vector<std::uint32_t> rotations_;
  std::size_t value_count_ = 0;
  std::size_t max_whole_bits_ = 0;
  /// A bit for each.
  unsigned audiences_ = 0;
};

}  // namespace tickline
