#pragma once

#include <deque>

#include "playback/replay.hpp"
#include "wasm/frame_view.hpp"
#include "wasm/page_game.hpp"

namespace tickline::wasm {

/// A replay of a log that the page hands over in pieces, on the page's own game or on the linked one.
class PageReplay final : private LogSource {
 public:
  void add_bytes(Bytes bytes) { bytes_.insert(bytes_.end(), bytes.begin(), bytes.end()); }
  /// One of these two, once. The second tells the page the schema.
  Result<> open_with_page_game();
  Result<> open_with(const detail::GameType& type);

  /// The rest needs it to be open.
  Replay& replay() { return *replay_; }
  std::uint64_t checksum() { return game_->checksum(); }
  /// As `Replay::seek`. Going forward, it keeps the frame before the target, for the view.
  Result<bool> seek(TickNumber target, int records);
  /// Of the linked game, as `FrameView::values`.
  const double* view(double fraction) { return view_->values(fraction, {}); }

 private:
  class OwnGame final : public ReplayedGame {
   public:
    LoggedGame& rules() override { return rules_; }

   private:
    PageGame rules_;
  };

  std::uint64_t size() const override { return bytes_.size(); }
  Result<std::size_t> read(std::uint64_t offset, std::span<std::uint8_t> out) override;
  Result<> open();
  Result<bool> seek_and_show(TickNumber target, int records);

  /// It grows without ever being held twice.
  std::deque<std::uint8_t> bytes_;
  std::unique_ptr<ReplayedGame> game_;
  std::unique_ptr<Replay> replay_;
  /// These two only for the linked game.
  const ReplayedSchemaGame* linked_ = nullptr;
  std::unique_ptr<FrameView> view_;
};

}  // namespace tickline::wasm
