#include "wasm/page_replay.hpp"

#include "wasm/page_schema.hpp"

namespace tickline::wasm {

Result<std::size_t> PageReplay::read(std::uint64_t offset, std::span<std::uint8_t> out) {
  const auto start = static_cast<std::size_t>(std::min(offset, size()));
  const std::size_t count = std::min(bytes_.size() - start, out.size());
  std::copy_n(bytes_.begin() + static_cast<std::ptrdiff_t>(start), count, out.begin());
  return count;
}

Result<> PageReplay::open_with_page_game() {
  game_ = std::make_unique<OwnGame>();
  return open();
}

Result<> PageReplay::open_with(const detail::GameType& type) {
  const auto header = read_header(*this);
  const auto game = header ? Game::from(type) : std::unexpected(header.error());
  if (!game) return std::unexpected(game.error());
  auto replayed = ReplayedSchemaGame::for_log(*game, *header);
  if (!replayed) return std::unexpected(replayed.error());
  linked_ = replayed->get();
  game_ = *std::move(replayed);
  if (auto opened = open(); !opened) return opened;
  view_ = std::make_unique<FrameView>(*game->model);
  view_->reset(linked_->frame());
  describe_to_page(game->model->schema());
  return {};
}

Result<> PageReplay::open() {
  auto opened = Replay::open(*this, *game_);
  if (!opened) return std::unexpected(opened.error());
  replay_ = std::make_unique<Replay>(*std::move(opened));
  return {};
}

Result<bool> PageReplay::seek(TickNumber target, int records) {
  if (view_ && replay_->tick() < target - 1) {
    if (auto arrived = seek_and_show(target - 1, records); !arrived || !*arrived) return arrived;
  }
  return seek_and_show(target, records);
}

Result<bool> PageReplay::seek_and_show(TickNumber target, int records) {
  const TickNumber before = replay_->tick();
  auto arrived = replay_->seek(target, records);
  if (!view_) return arrived;
  if (replay_->tick() == before + 1) {
    view_->handle_step(replay_->tick(), linked_->frame());
  } else if (replay_->tick() != before || view_->frame() != linked_->frame()) {
    // A checkpoint can change the state between two ticks.
    view_->reset(linked_->frame());
  }
  return arrived;
}

}  // namespace tickline::wasm
