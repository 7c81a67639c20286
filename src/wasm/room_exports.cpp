// What a module for authoritative rooms gives the SDK, besides link_exports.cpp.

#include "wasm/exports.hpp"
#include "wasm/linked_game.hpp"
#include "wasm/page_client.hpp"

namespace tickline::wasm {
namespace {

/// Lives as long as the instance.
PageClient* client = nullptr;

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): JavaScript calls these, so no header declares them.

/// `texts` holds the world, the room, the table that the page predicts and the server's name, one after another.
void TICKLINE_EXPORT(start)(const char* texts, std::size_t world_size, std::size_t room_size, std::size_t table_size,
                            std::size_t name_size, bool create, std::uint32_t capacity, std::uint32_t tick_rate,
                            std::uint32_t seed, int only) {
  const char* table = texts + world_size + room_size;
  ClientSetup setup{.request = {.world = {texts, world_size},
                                .room = {texts + world_size, room_size},
                                .capacity = capacity,
                                .tick_rate = tick_rate},
                    .seed = seed,
                    .server_name = {table + table_size, name_size}};
  if (create) setup.request.mode = JoinMode::create;
  if (room_size > 0) setup.request.mode = JoinMode::join;
  if (const detail::GameType* type = linked_game()) {
    auto game = Game::from(*type);
    if (!game) {
      report_failure(game.error());
      return;
    }
    setup.game = *std::move(game);
  }
  client = new PageClient(std::move(setup), {table, table_size}, only);
}

const double* TICKLINE_EXPORT(view)(double now) { return client->view(time_of(now)); }
std::uint32_t TICKLINE_EXPORT(view_generation)() { return client->core().view_generation(); }
bool TICKLINE_EXPORT(has_snapshot)() { return client->core().snapshot_count() > 0; }

double* TICKLINE_EXPORT(input)() { return client->input(); }
void TICKLINE_EXPORT(apply_input)() { client->apply_input(); }

void TICKLINE_EXPORT(send_command)(std::size_t type, const double* values, double now) {
  if (const auto sent = client->send_command(type, values, time_of(now)); !sent) report_failure(sent.error());
}

/// The members of `Stats`, in order.
const double* TICKLINE_EXPORT(stats)() {
  static std::array<double, 15> numbers;
  const Stats now = client->core().stats();
  numbers = {now.ping_ms,
             now.interpolation_delay_ms,
             now.snapshots_per_second,
             now.ticks_per_second,
             now.bytes_down_per_second,
             now.bytes_up_per_second,
             static_cast<double>(now.server_tick),
             static_cast<double>(now.corrections),
             static_cast<double>(now.decode_errors),
             static_cast<double>(now.reconnects),
             static_cast<double>(now.seats_lost),
             static_cast<double>(now.inputs_refused),
             static_cast<double>(now.commands_refused),
             static_cast<double>(now.sealed_tick),
             static_cast<double>(now.durable_tick)};
  return numbers.data();
}

// NOLINTEND(misc-use-internal-linkage)

}  // namespace tickline::wasm
