// What the module gives the SDK; web/sdk/abi.ts is the other side. An instance is one client. Times are milliseconds.

#include "wasm/imports.hpp"
#include "wasm/linked_game.hpp"
#include "wasm/page_client.hpp"

#ifdef __wasm__
#define TICKLINE_EXPORT(name) __attribute__((export_name(#name))) name
#else
#define TICKLINE_EXPORT(name) name
#endif

namespace tickline::wasm {
namespace {

/// Lives as long as the instance.
PageClient* client = nullptr;

ClientLink& link() { return client->core().link(); }
TransportChooser& chooser() { return client->chooser(); }
TimePoint time_of(double milliseconds) { return TimePoint(from_seconds(milliseconds / 1000)); }

void report_failure(const Error& error) {
  page::on_failure(error.code.data(), error.code.size(), error.message.data(), error.message.size());
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): JavaScript calls these, so no header declares them.

/// Goes up with every change to the imports, the exports or the layout of values.
int TICKLINE_EXPORT(abi_version)() { return 2; }

/// Room for the arguments of the next call.
void* TICKLINE_EXPORT(reserve)(std::size_t bytes) {
  static std::vector<double> room;
  room.resize(std::max(room.size(), bytes / sizeof(double) + 1));
  return room.data();
}

/// `texts` holds the world, the room, the table that the page predicts and the server's name, one after another.
/// `only` is a `TransportKind`, or -1 for either.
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
  client = new PageClient(std::move(setup), {table, table_size},
                          only < 0 ? std::nullopt : std::optional(static_cast<TransportKind>(only)));
}

void TICKLINE_EXPORT(handle_offer)(bool has_quic, double now) { chooser().handle_offer(has_quic, time_of(now)); }

void TICKLINE_EXPORT(handle_packet)(int channel, const std::uint8_t* packet, std::size_t size, double now) {
  chooser().handle_packet(static_cast<Channel>(channel), {packet, size}, time_of(now));
}

void TICKLINE_EXPORT(handle_end)(int channel, const char* reason, std::size_t size, bool bad_certificate, double now) {
  chooser().handle_end(static_cast<Channel>(channel), {reason, size}, bad_certificate, time_of(now));
}

/// A `TransportKind`, or -1 between connections.
int TICKLINE_EXPORT(transport)() {
  const auto kind = chooser().in_use();
  return kind ? static_cast<int>(*kind) : -1;
}

void TICKLINE_EXPORT(update)(double now) {
  client->core().update(time_of(now));
  chooser().update(time_of(now));
}

/// All of `update` but for making inputs.
void TICKLINE_EXPORT(update_link)(double now) {
  link().update(time_of(now));
  chooser().update(time_of(now));
}

double TICKLINE_EXPORT(next_deadline)() {
  return to_milliseconds(std::min(link().next_deadline(), chooser().next_deadline()).time_since_epoch());
}

void TICKLINE_EXPORT(report_news)() { client->report_news(); }

const double* TICKLINE_EXPORT(view)(double now) { return client->view(time_of(now)); }
std::uint32_t TICKLINE_EXPORT(view_generation)() { return client->core().view_generation(); }
bool TICKLINE_EXPORT(has_snapshot)() { return client->core().snapshot_count() > 0; }

double* TICKLINE_EXPORT(input)() { return client->input(); }
void TICKLINE_EXPORT(apply_input)() { client->apply_input(); }

void TICKLINE_EXPORT(send_command)(std::size_t type, const double* values, double now) {
  if (const auto sent = client->send_command(type, values, time_of(now)); !sent) report_failure(sent.error());
}

void TICKLINE_EXPORT(set_conditions)(int lag, int jitter, double loss) {
  link().set_conditions({std::chrono::milliseconds(lag), std::chrono::milliseconds(jitter), loss});
}

void TICKLINE_EXPORT(leave)() { link().leave(); }
void TICKLINE_EXPORT(step_out)(double now) { client->step_out(time_of(now)); }

/// The members of `Stats`, in order.
const double* TICKLINE_EXPORT(stats)() {
  static std::array<double, 13> numbers;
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
             static_cast<double>(now.commands_refused)};
  return numbers.data();
}

// NOLINTEND(misc-use-internal-linkage)

}  // namespace tickline::wasm
