// The least a server can do: per tick, read one input from and write one update to each client.
// Usage: floor tcp|udp CLIENTS UPDATE_BYTES SECONDS. Prints server CPU microseconds per client-tick.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <chrono>
#include <csignal>
#include <iostream>
#include <string_view>
#include <system_error>
#include <thread>
#include <vector>

namespace {

constexpr int tick_hz = 60;
constexpr std::size_t input_bytes = 10;
constexpr std::size_t buffer_bytes = 65536;

struct Workload {
  bool tcp = true;
  unsigned clients = 0;
  unsigned update_bytes = 0;
  unsigned ticks = 0;
};

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

/// 0 unless `text` is a number up to `most`.
unsigned parse_count(std::string_view text, unsigned most) {
  unsigned value = 0;
  const bool whole = std::from_chars(text.begin(), text.end(), value).ptr == text.end();
  return whole && value <= most ? value : 0;
}

double cpu_micros() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1'000'000) + usage.ru_utime.tv_usec +
                             usage.ru_stime.tv_usec);
}

/// Returns the CPU time that the ticks took, in microseconds.
template <class Step>
double run_ticks(unsigned ticks, Step step) {
  const double before = cpu_micros();
  const auto start = std::chrono::steady_clock::now();
  for (unsigned tick = 0; tick < ticks; ++tick) {
    std::this_thread::sleep_until(start + tick * std::chrono::microseconds(1'000'000 / tick_hz));
    step();
  }
  return cpu_micros() - before;
}

double exchange(const std::vector<int>& sockets, std::size_t bytes, unsigned ticks) {
  std::vector<char> buffer(buffer_bytes);
  return run_ticks(ticks, [&] {
    for (const int peer : sockets) {
      recv(peer, buffer.data(), buffer.size(), MSG_DONTWAIT);
      send(peer, buffer.data(), bytes, MSG_NOSIGNAL);
    }
  });
}

void set_option(int socket, int level, int name, int value) { setsockopt(socket, level, name, &value, sizeof value); }

int open_socket(const Workload& work) {
  return checked(socket(AF_INET, work.tcp ? SOCK_STREAM : SOCK_DGRAM, 0), "socket");
}

void run_clients(const Workload& work, const sockaddr_in& server) {
  const std::vector<char> hello(input_bytes);
  std::vector<int> sockets(work.clients);
  for (int& client : sockets) {
    client = open_socket(work);
    checked(connect(client, reinterpret_cast<const sockaddr*>(&server), sizeof server), "connect");
    if (work.tcp) {
      set_option(client, IPPROTO_TCP, TCP_NODELAY, 1);
    } else {
      send(client, hello.data(), hello.size(), 0);
    }
  }
  // Half a tick out of step with the server, so that the two don't compete for a core.
  std::this_thread::sleep_for(std::chrono::milliseconds(8));
  exchange(sockets, input_bytes, work.ticks);
}

double serve_tcp(const Workload& work, int server) {
  std::vector<int> sockets(work.clients);
  for (int& client : sockets) {
    client = checked(accept(server, nullptr, nullptr), "accept");
    set_option(client, IPPROTO_TCP, TCP_NODELAY, 1);
  }
  return exchange(sockets, work.update_bytes, work.ticks);
}

double serve_udp(const Workload& work, int server) {
  std::vector<char> buffer(buffer_bytes);
  iovec update{buffer.data(), work.update_bytes};
  std::vector<sockaddr_in> peers(work.clients);
  std::vector<mmsghdr> out(work.clients);
  std::vector<mmsghdr> in(work.clients);
  for (unsigned i = 0; i < work.clients; ++i) {
    socklen_t length = sizeof(sockaddr_in);
    recvfrom(server, buffer.data(), buffer.size(), 0, reinterpret_cast<sockaddr*>(&peers[i]), &length);
    out[i].msg_hdr = {&peers[i], length, &update, 1, nullptr, 0, 0};
    in[i].msg_hdr = {nullptr, 0, &update, 1, nullptr, 0, 0};
  }
  return run_ticks(work.ticks, [&] {
    recvmmsg(server, in.data(), work.clients, MSG_DONTWAIT, nullptr);
    sendmmsg(server, out.data(), work.clients, 0);
  });
}

void run(const Workload& work) {
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t length = sizeof address;
  const int server = open_socket(work);
  set_option(server, SOL_SOCKET, SO_RCVBUFFORCE, 8 << 20);
  checked(bind(server, reinterpret_cast<sockaddr*>(&address), length), "bind");
  checked(getsockname(server, reinterpret_cast<sockaddr*>(&address), &length), "getsockname");
  if (work.tcp) checked(listen(server, static_cast<int>(work.clients)), "listen");

  if (checked(fork(), "fork") == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // the clients end with the server
    run_clients(work, address);
    return;
  }
  const double micros = work.tcp ? serve_tcp(work, server) : serve_udp(work, server);
  std::cout << micros / work.ticks / work.clients << '\n';
  wait(nullptr);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string_view> args(argv + 1, argv + argc);
  Workload work;
  if (args.size() == 4 && (args[0] == "tcp" || args[0] == "udp")) {
    work = {args[0] == "tcp", parse_count(args[1], 1000), parse_count(args[2], buffer_bytes),
            parse_count(args[3], 3600) * tick_hz};
  }
  if (work.clients == 0 || work.update_bytes == 0 || work.ticks == 0) {
    std::cerr << "usage: floor tcp|udp CLIENTS(1-1000) UPDATE_BYTES(1-65536) SECONDS(1-3600)\n";
    return 2;
  }
  run(work);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "floor: " << error.what() << '\n';
  return 1;
}
