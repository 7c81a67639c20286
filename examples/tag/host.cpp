// A player who hosts: the server runs inside the game's own frame loop. Usage: tag_host [PORT]

#include <charconv>
#include <iostream>
#include <thread>
#include <tickline/client.hpp>
#include <tickline/server.hpp>

#include "chase.hpp"

int main(int argc, char** argv) {
  // Add `.host = "0.0.0.0"` to let other machines in.
  tickline::ServerConfig config{.max_players = 8, .tick_rate = 60};
  const std::string_view port = argc > 1 ? argv[1] : "7777";
  if (std::from_chars(port.begin(), port.end(), config.port) != std::from_chars_result{port.end(), {}}) {
    std::cerr << "Usage: tag_host [PORT]\n";
    return 2;
  }
  auto server = tickline::Server<Tag>::listen(config);
  if (!server) {
    std::cerr << server.error().message << '\n';
    return 1;
  }

  // The host plays through a client, as everyone else does.
  const std::string url = "http://127.0.0.1:" + std::to_string(server->port());
  auto client = tickline::Client<Tag>::connect({.url = url});
  if (!client) {
    std::cerr << client.error().message << '\n';
    return 1;
  }
  std::cout << std::unitbuf << "Hosting tag at " << url << '\n';

  for (int players = 0; client->status() != tickline::Status::closed;) {
    server->tick();
    if (const Tag* world = client->poll()) client->set_input(chase(*world, client->seat()));
    if (std::exchange(players, server->player_count()) != server->player_count()) {
      std::cout << "players: " << players << '\n';
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(8));  // A real game draws here.
  }
  std::cerr << client->error()->message << '\n';
  return 1;
}
