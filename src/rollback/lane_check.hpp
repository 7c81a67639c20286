#pragma once

#include "game/layout.hpp"

namespace tickline::rollback {

/// Tells whether lanes from another machine are ones that quantizing could have made.
class LaneCheck {
 public:
  /// `layout` outlives this.
  explicit LaneCheck(const Layout& layout)
      : layout_(&layout), reread_(layout.size()), has_compounds_(std::ranges::any_of(layout.leaves(), is_compound)) {}

  bool accepts(const std::uint32_t* lanes) {
    const std::span<const LaneInfo> infos = layout_->lanes();
    bool within = true;
    for (std::size_t i = 0; i < infos.size(); ++i) within &= lanes[i] <= infos[i].max;
    if (!within || !has_compounds_) return within;
    // The wire's reader has the rules for text and quaternions.
    written_.clear();
    layout_->write_whole(written_, lanes);
    BitReader in(written_.bytes());
    layout_->read_whole(in, reread_.data());
    return in.ok();
  }

 private:
  static bool is_compound(const Leaf& leaf) { return leaf.kind == Kind::text || leaf.kind == Kind::quaternion; }

  const Layout* layout_;
  BitWriter written_;
  Lanes reread_;
  bool has_compounds_;
};

}  // namespace tickline::rollback
