// What a module for relay sessions gives the SDK, besides link_exports.cpp.

#include "wasm/exports.hpp"
#include "wasm/linked_game.hpp"
#include "wasm/page_relay.hpp"

namespace tickline::wasm {
namespace {

/// These live until the next start.
PageRelay* relay_client = nullptr;
LinkedPlay* linked_play = nullptr;

/// Takes a part off the front: its size in two bytes, then the bytes.
template <class Part>
Part take_part(const std::uint8_t*& parts) {
  const std::uint8_t* first = parts + 2;
  parts = first + (parts[0] | parts[1] << 8);
  return {first, parts};
}

Result<> start_linked_play(RelaySetup& setup) {
  const detail::GameType* type = linked_game();
  if (type == nullptr)
    return fail("wasm_mismatch", "the wasm module has no game; build one with tickline_add_browser_game and RELAY");
  const auto game = Game::from(*type);
  if (!game) return std::unexpected(game.error());
  if (setup.capacity > type->max_players)
    return fail("bad_option", "capacity is above the game's max_players of " + std::to_string(type->max_players));
  RelaySetup own = relay_setup_of(*game);
  setup.request.game = std::move(own.request.game);
  setup.request.game_version = std::move(own.request.game_version);
  setup.request.repeat_mask = std::move(own.request.repeat_mask);
  setup.tick_rate = own.tick_rate;
  setup.schema_hash = own.schema_hash;
  if (setup.capacity == 0) setup.capacity = own.capacity;
  delete linked_play;
  linked_play = new LinkedPlay(*game, setup.capacity);
  describe_to_page(game->model->schema());
  return {};
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): JavaScript calls these, so no header declares them.

/// Starts a client in place of any other. `parts` holds the game's name, version, settings and repeat mask, the
/// session's id and the server's name. Without a game's name it plays the linked game, whose schema it then tells.
void TICKLINE_EXPORT(start_relay)(const std::uint8_t* parts, int capacity, int tick_rate, std::uint32_t round_seconds,
                                  bool spectator, int max_prediction, int input_delay, std::uint32_t seed, int only) {
  RelaySetup setup{.request = {.round_seconds = round_seconds, .spectator = spectator},
                   .capacity = capacity,
                   .tick_rate = tick_rate,
                   .max_prediction = std::chrono::milliseconds(max_prediction),
                   .input_delay = std::chrono::milliseconds(input_delay),
                   // A page's steps are slower than native ones, and hold up its frames.
                   .ticks_per_update = 512,
                   .seed = seed};
  setup.request.game = take_part<std::string>(parts);
  setup.request.game_version = take_part<std::string>(parts);
  setup.request.settings = take_part<Buffer>(parts);
  setup.request.repeat_mask = take_part<Buffer>(parts);
  setup.request.session = take_part<std::string>(parts);
  setup.server_name = take_part<std::string>(parts);
  delete std::exchange(relay_client, nullptr);
  Result<> ready = setup.request.game.empty() ? start_linked_play(setup) : Result<>();
  if (ready) ready = setup.check();
  if (ready) {
    relay_client = new PageRelay(std::move(setup), linked_play, only);
  } else {
    report_failure(ready.error());
  }
}

/// The page's own game gives bytes.
void TICKLINE_EXPORT(set_controls)(const std::uint8_t* controls, std::size_t size) {
  relay_client->core().set_controls({controls, size});
}

void TICKLINE_EXPORT(send_bytes)(const std::uint8_t* command, std::size_t size, double now) {
  if (const auto sent = relay_client->core().send_command({command, size}, time_of(now)); !sent)
    report_failure(sent.error());
}

/// The linked game's controls, for the page to change in place and then apply.
double* TICKLINE_EXPORT(linked_input)() { return linked_play->input(); }

void TICKLINE_EXPORT(apply_linked_input)() {
  if (linked_game() != nullptr) linked_play->apply_input(relay_client->core());
}

void TICKLINE_EXPORT(send_linked_command)(std::size_t type, const double* values, double now) {
  if (linked_game() == nullptr) return;
  if (const auto sent = linked_play->send_command(relay_client->core(), type, values, time_of(now)); !sent)
    report_failure(sent.error());
}

/// Null while there is no state.
const double* TICKLINE_EXPORT(linked_view)(double now) {
  if (linked_game() == nullptr || !relay_client->core().has_state()) return nullptr;
  return linked_play->shown().view().values(relay_client->core().fraction(), time_of(now));
}

void TICKLINE_EXPORT(read_from_start)() { relay_client->core().read_from_start(); }

/// Null if it is not held.
const std::uint64_t* TICKLINE_EXPORT(checksum_at)(double tick) {
  static std::uint64_t value = 0;
  const auto checksum = relay_client->core().checksum_at(static_cast<TickNumber>(tick));
  value = checksum.value_or(0);
  return checksum ? &value : nullptr;
}

/// `PROGRESS_NAMES` in relay/abi.ts names them.
const double* TICKLINE_EXPORT(progress)() {
  static std::array<double, 7> numbers;
  const RelayCore& core = relay_client->core();
  const LogHeader* header = core.header();
  numbers = {core.has_state() ? 1.0 : 0.0,
             core.caught_up() ? 1.0 : 0.0,
             static_cast<double>(core.tick()),
             static_cast<double>(core.confirmed_tick()),
             core.fraction(),
             header != nullptr ? static_cast<double>(header->tick_rate) : 0,
             header != nullptr ? static_cast<double>(header->last_tick) : 0};
  return numbers.data();
}

/// The members of `RelayStats`, in order.
const double* TICKLINE_EXPORT(relay_stats)() {
  static std::array<double, 11> numbers;
  const RelayStats now = relay_client->core().stats();
  numbers = {now.ping_ms,
             static_cast<double>(now.sealed_tick),
             static_cast<double>(now.durable_tick),
             static_cast<double>(now.rollbacks),
             static_cast<double>(now.ticks_resimulated),
             static_cast<double>(now.inputs_replaced),
             static_cast<double>(now.bytes_down),
             static_cast<double>(now.bytes_up),
             static_cast<double>(now.decode_errors),
             static_cast<double>(now.reconnects),
             static_cast<double>(now.seats_lost)};
  return numbers.data();
}

// NOLINTEND(misc-use-internal-linkage)

}  // namespace tickline::wasm
