// What a module for replays gives the SDK; web/sdk/replay/core.ts is the other side. An instance plays one log.

#include "wasm/exports.hpp"
#include "wasm/linked_game.hpp"
#include "wasm/page_replay.hpp"

namespace tickline::wasm {
namespace {

PageReplay& page_replay() {
  static auto* const made = new PageReplay();
  return *made;
}

/// A failure ends the work too.
bool is_done(const Result<bool>& work) {
  if (!work) report_failure(work.error());
  return work.value_or(true);
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): JavaScript calls these, so no header declares them.

void TICKLINE_EXPORT(add_log_bytes)(const std::uint8_t* bytes, std::size_t size) {
  page_replay().add_bytes({bytes, size});
}

void TICKLINE_EXPORT(open_replay)(bool linked) {
  Result<> opened =
      fail("wasm_mismatch", "the wasm module has no game; build one with tickline_add_browser_game and REPLAY");
  if (!linked) opened = page_replay().open_with_page_game();
  if (const detail::GameType* type = linked_game(); linked && type != nullptr) opened = page_replay().open_with(*type);
  if (!opened) report_failure(opened.error());
}

bool TICKLINE_EXPORT(replay_look_ahead)(int records) { return is_done(page_replay().replay().look_ahead(records)); }

bool TICKLINE_EXPORT(replay_seek)(double tick, int records) {
  return is_done(page_replay().seek(static_cast<TickNumber>(tick), records));
}

std::uint64_t TICKLINE_EXPORT(replay_checksum)() { return page_replay().checksum(); }

const double* TICKLINE_EXPORT(replay_view)(double fraction) {
  return linked_game() != nullptr ? page_replay().view(fraction) : nullptr;
}

/// `PROGRESS_NAMES` in replay/core.ts names them.
const double* TICKLINE_EXPORT(replay_progress)() {
  static std::array<double, 7> numbers;
  const Replay& replay = page_replay().replay();
  const std::optional<Replay::Mismatch>& mismatch = replay.mismatch();
  numbers = {static_cast<double>(replay.header().model),
             static_cast<double>(replay.header().tick_rate),
             static_cast<double>(replay.header().first_tick - 1),
             static_cast<double>(replay.tick()),
             static_cast<double>(replay.last_tick()),
             static_cast<double>(replay.checksums_checked()),
             mismatch ? static_cast<double>(mismatch->tick) : -1};
  return numbers.data();
}

// NOLINTEND(misc-use-internal-linkage)

}  // namespace tickline::wasm
