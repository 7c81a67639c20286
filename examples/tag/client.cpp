// Joins a game of tag, plays, and prints what it sees. Usage: tag_client [URL]

#include <iostream>
#include <thread>
#include <tickline/client.hpp>

#include "chase.hpp"

namespace {

void print(const Tag& world) {
  for (const auto& runner : world.runners) {
    std::cout << "seat " << static_cast<int>(runner.owner()) << " at " << round(runner.position.x) << ", "
              << round(runner.position.y) << " has " << runner.score << (runner.it ? " and is it\n" : "\n");
  }
}

}  // namespace

int main(int argc, char** argv) {
  auto client = tickline::Client<Tag>::connect({.url = argc > 1 ? argv[1] : "http://127.0.0.1:7777"});
  if (!client) {
    std::cerr << client.error().message << '\n';
    return 1;
  }
  std::cout << std::unitbuf;

  for (int frame = 0; client->status() != tickline::Status::closed; ++frame) {
    if (const Tag* world = client->poll()) {
      client->set_input(chase(*world, client->seat()));
      if (frame % 60 == 0) print(*world);
    }
    while (const auto event = client->next_event()) {
      if (event->kind() == tickline::EventKind::joined) {
        const bool quic = client->transport() == tickline::TransportKind::quic;
        std::cout << "joined room " << client->room_id() << (quic ? " over QUIC\n" : " over WebSocket\n");
      }
      if (const auto tagged = event->get<Tagged>())
        std::cout << "tagged: seat " << static_cast<int>(tagged->seat) << '\n';
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(16));  // A real game draws here.
  }
  std::cerr << client->error()->message << '\n';
  return 1;
}
