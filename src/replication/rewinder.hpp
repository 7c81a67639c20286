#pragma once

#include <memory>

#include "replication/blend.hpp"
#include "replication/history.hpp"

namespace tickline {

/// Lag compensation: shows a game's `step` parts of its past, blended as a client draws them.
class Rewinder : public detail::Past {
 public:
  /// `history` records `live`. Both outlive this.
  Rewinder(Game game, const History& history, void* live);

  /// During the step that follows the history's tick.
  const void* rewind(Seat seat, ViewLag lag, const void* part, std::size_t size) override;

  /// The game has asked about something that is not in its state, since the last call.
  bool poll_misused() { return std::exchange(misused_, false); }

 private:
  /// Bytes of the game's object.
  struct Extent {
    std::size_t first = 0;
    std::size_t end = 0;
  };
  struct Moment {
    TickNumber tick = 0;
    /// Of the way to the next.
    double share = 0;
  };

  void* copy() const { return copy_->object(); }
  void restore_page(std::size_t number, Moment moment, Extent extent);
  void restore_rows(std::size_t number, Moment moment, Extent extent, Seat seat);
  void restore_row(std::size_t number, std::size_t index, Moment moment);
  void copy_live_row(const Section& section, std::size_t index);
  /// Null for a row that was not alive. Otherwise its values are written to `object`.
  const std::uint32_t* blend_into(void* object, std::size_t number, std::size_t index, Moment moment);
  /// After `restore_rows`. The copy then holds some other entity's value there.
  bool is_field_of_newcomer(const Section& section, Extent extent) const;
  bool is_avatar(const Section& section, std::size_t index, Seat seat) const;

  Game game_;
  const History* history_;
  void* live_;
  /// Where each page's fields start, so that a call need not look at them all.
  std::vector<Extent> pages_;
  /// Made on first use.
  std::unique_ptr<Instance> copy_;
  bool misused_ = false;
  RowBlender blender_;
  std::vector<double> values_;
  Lanes lanes_;
};

}  // namespace tickline
