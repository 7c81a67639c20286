#include "wasm/page_game.hpp"

#include "wasm/imports.hpp"

namespace tickline::wasm {
namespace {

std::uintptr_t address_of(const auto& bytes) { return reinterpret_cast<std::uintptr_t>(bytes.data()); }

std::uintptr_t flags_of(const TickInputs::Player& player) {
  return (player.connected ? 1U : 0U) | (player.joined ? 2U : 0U) | (player.left ? 4U : 0U);
}

void take_from_page(std::size_t size, Buffer& bytes) {
  bytes.resize(size);
  if (size > 0) page::take_bytes(bytes.data());
}

}  // namespace

Result<> PageGame::start(const LogHeader& header) {
  const std::array<std::uintptr_t, 8> parts{
      address_of(header.game),     header.game.size(),     address_of(header.game_version), header.game_version.size(),
      address_of(header.settings), header.settings.size(), address_of(header.repeat_mask),  header.repeat_mask.size()};
  if (page::start_game(parts.data(), header.seed, header.tick_rate, static_cast<double>(header.last_tick))) return {};
  return fail("game_mismatch", "the log is of " + quoted_text(header.game) + ", version " +
                                   quoted_text(header.game_version) +
                                   ", with other rules than this page's game; use the build that played it");
}

void PageGame::step(const TickInputs& tick, const rollback::StepRequest* effects) {
  players_.clear();
  for (std::size_t i = 0; i < tick.players.size(); ++i) {
    const TickInputs::Player& player = tick.players[i];
    players_.insert(players_.end(),
                    {index_of(player.seat), flags_of(player), address_of(player.key), address_of(tick.controls_of(i))});
  }
  commands_.clear();
  for (const TickInputs::Command& command : tick.commands)
    commands_.insert(commands_.end(), {index_of(command.seat), address_of(tick.bytes_of(command)), command.size});
  const std::size_t size = page::step_game(static_cast<double>(tick.number), players_.data(), tick.players.size(),
                                           commands_.data(), tick.commands.size());
  if (effects == nullptr) return;
  take_from_page(size, effects_);
  for (Bytes rest = effects_; !rest.empty();) {
    const auto length = static_cast<std::size_t>(std::ranges::find(rest, '\n') - rest.begin());
    effects->emit(rest.first(length));
    rest = rest.subspan(std::min(length + 1, rest.size()));
  }
}

Bytes PageGame::save() {
  take_from_page(page::save_game(), saved_);
  return saved_;
}

bool PageGame::load(Bytes state) { return page::load_game(state.data(), state.size()); }

Digest PageHasher::sha256(Bytes bytes) const {
  Digest digest{};
  page::sha256(bytes.data(), bytes.size(), digest.data());
  return digest;
}

}  // namespace tickline::wasm
