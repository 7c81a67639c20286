#pragma once

#include <memory>

#include "game/instance.hpp"
#include "replication/baseline.hpp"

namespace tickline {

/// A living row, as some client is sent it.
struct RowRef {
  std::uint32_t slot = 0;
  /// Where the client holds it. That is `slot`, unless the table is filtered.
  std::uint32_t client_slot = 0;
  std::uint32_t identity = 0;
  std::uint16_t section = 0;
  std::uint16_t index = 0;
  /// `owner` only for a row that has fields for its owner.
  Audience audience = Audience::everyone;

  bool operator==(const RowRef&) const = default;
};

/// A room's last frames, and when each row last changed.
class History {
 public:
  /// It keeps `history_ticks` frames, or more if `least_frames` asks.
  History(std::shared_ptr<const Model> model, TickNumber tick, std::size_t least_frames = 0);

  /// Moves to the next tick, with the state that `fill` writes over an old frame.
  void record(std::invocable<Frame&> auto&& fill) {
    ++tick_;
    fill(frames_[position_of(tick_)]);
    find_changes();
  }

  void prefetch() const;

  const Model& model() const { return *model_; }
  TickNumber tick() const { return tick_; }
  /// The oldest that has a frame. Before the first `record`, it is past `tick`.
  TickNumber oldest_tick() const { return std::max(first_tick_, tick_ + 1 - std::ssize(frames_)); }
  /// From `oldest_tick` on.
  const Frame& frame(TickNumber tick) const { return frames_[position_of(tick)]; }
  /// The row was alive on `tick`.
  const std::uint32_t* row(const RowRef& ref, TickNumber tick) const {
    return &frame(tick).sections[ref.section][ref.index * model_->sections()[ref.section].stride()];
  }
  /// Changes that its audience can't see don't count, or their timing would show.
  TickNumber changed_at(const RowRef& row) const {
    return row.audience == Audience::everyone ? changed_at_[row.slot] : changed_for_owner_at_[row.slot];
  }

  /// In slot order.
  std::span<const RowRef> living() const { return living_; }
  /// The last tick on which a row was born or died.
  TickNumber living_changed_at() const { return living_changed_at_; }

 private:
  std::size_t position_of(TickNumber tick) const { return static_cast<std::size_t>(tick) & position_mask_; }
  void find_changes();
  void note_change(const Section& section, std::uint32_t slot, const std::uint32_t* row, const std::uint32_t* old);

  std::shared_ptr<const Model> model_;
  TickNumber tick_;
  TickNumber first_tick_;
  std::size_t position_mask_;
  std::vector<Frame> frames_;
  std::vector<TickNumber> changed_at_;
  /// Empty for a game with no hidden fields.
  std::vector<TickNumber> changed_for_owner_at_;
  std::vector<RowRef> living_;
  TickNumber living_changed_at_;
};

}  // namespace tickline
