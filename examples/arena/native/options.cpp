#include "options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

namespace arena {
namespace {

constexpr int wrong_usage = 2;

CLI::App& add_command(CLI::App& app, Options& options, Role role, const char* name, const char* description) {
  CLI::App& command = *app.add_subcommand(name, description);
  command.parse_complete_callback([&options, role] { options.role = role; });
  command.add_option("--listen", options.listen, "A UDP port, or HOST:PORT; by default the system picks");
  auto* headless = command.add_flag("--headless", options.headless, "No window: the program steers");
  command.add_option("--frames", options.frames, "End once everyone has this many frames")
      ->check(CLI::Range(1, 1'000'000'000));
  command.add_flag("--json", options.json, "Print the result as one JSON object")->needs(headless);
  command.add_option("--timeout", options.timeout_seconds, "Give up after this many seconds without a new frame")
      ->capture_default_str()
      ->check(CLI::Range(1, 86'400))
      ->needs(headless);
  command.add_option("--screenshot", options.screenshot_file, "Save the last picture to this BMP file")
      ->excludes(headless);
  command.add_option("--record", options.record_file, "Log the match to this new file, for a replay")
      ->check(CLI::NonexistentPath);
  if (role == Role::watch) return command;
  command.add_option("--delay", options.delay, "Frames of input delay; by default it follows the ping")
      ->check(CLI::Range(0, tickline::rollback::max_input_delay));
  command.add_option("--inputs", options.inputs_file, "Steer from this CSV file")->needs(headless);
  return command;
}

CLI::Option* add_server(CLI::App& command, Options& options) {
  auto* server = command.add_option("--server", options.server, "A Tickline server, as HOST:PORT");
  command.add_flag("--forward", options.forward, "Send all through the server, which hides your address")
      ->needs(server);
  return server;
}

CLI::Option* add_players(CLI::App& command, Options& options) {
  return command.add_option("--players", options.players, "How many play")
      ->capture_default_str()
      ->check(CLI::Range(2, most_players));
}

void add_commands(CLI::App& app, Options& options) {
  auto& play = add_command(app, options, Role::play, "play", "Play by direct address");
  play.add_option("players", options.lineup, "Every player, in one order: me, HOST:PORT, or any for one who calls you")
      ->required()
      ->expected(2, most_players);
  play.add_option("--secret", options.secret, "Shared by the players")->envname("ARENA_SECRET")->required();
  play.add_option("--spectator-secret", options.spectator_secret, "Lets those who know it watch")
      ->envname("ARENA_SPECTATOR_SECRET");

  auto& host = add_command(app, options, Role::host, "host", "Open a match at a server, and get a code to share");
  add_players(host, options);
  auto& join = add_command(app, options, Role::join, "join", "Join a match by its code");
  join.add_option("code", options.target, "From whoever opened the match")->required();
  for (CLI::App* command : {&host, &join}) {
    add_server(*command, options)->required();
    command->add_option("--ticket", options.ticket_file, "Write a ticket to this file, for resume");
  }

  auto& resume = add_command(app, options, Role::resume, "resume", "Take your seat back after a crash");
  add_server(resume, options)->required();
  resume.add_option("--ticket", options.ticket_file, "The file that host or join wrote")->required();

  auto& watch = add_command(app, options, Role::watch, "watch", "Watch a match");
  watch.add_option("match", options.target, "A code with --server, or a player's HOST:PORT")->required();
  auto* server = add_server(watch, options);
  add_players(watch, options)->excludes(server);
  watch.add_option("--spectator-secret", options.spectator_secret, "That player's")->envname("ARENA_SPECTATOR_SECRET");
}

void check(const Options& options) {
  if (options.role == Role::play && std::ranges::count(options.lineup, "me") != 1) {
    throw CLI::ValidationError("players", "write \"me\" once, in your own place");
  }
  if (options.role == Role::watch && options.server.empty() && options.spectator_secret.empty()) {
    throw CLI::ValidationError("watch", "give --server with a code, or --spectator-secret with an address");
  }
  if (options.json && options.frames == 0) throw CLI::ValidationError("--json", "give --frames too, so that it ends");
}

}  // namespace

std::expected<Options, int> read_options(int argc, char** argv) {
  Options options;
  CLI::App app("A shooter for two to four players, peer to peer with rollback.", "arena_p2p");
  app.require_subcommand(1);
  add_commands(app, options);
  try {
    app.parse(argc, argv);
    check(options);
  } catch (const CLI::ParseError& error) {
    return std::unexpected(app.exit(error) == 0 ? 0 : wrong_usage);
  }
  return options;
}

}  // namespace arena
