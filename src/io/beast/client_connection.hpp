#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/beast/web_socket_client.hpp"
#include "io/beast/web_socket_codec.hpp"
#include "io/net/client_reactor.hpp"

namespace tickline::io {

/// The state behind a `WebSocketClient`. The reactor shares it while a handler runs, which may destroy the client.
class ClientConnection : public ReactorMember {
 public:
  ClientConnection(ClientReactor& reactor, Url url, Handlers handlers);

  void send(Bytes packet);
  void close();
  std::uint64_t bytes_read() const { return bytes_read_; }
  std::size_t queued_bytes() const { return socket_.unsent_bytes() + early_bytes_; }

  void handle_events(std::uint32_t events, TimePoint now) override;
  bool attend(TimePoint now) override;

 private:
  enum class Stage { resolving, connecting, upgrading, open, failed, closed };

  void await_lookup(TimePoint now);
  void try_next_address(TimePoint now);
  void finish_connecting(TimePoint now);
  void read(TimePoint now);
  void dispatch();
  void open();
  void enforce_queue_limit();
  /// The reason waits for `report_failure`, since this may be reached from `send`.
  void give_up(std::string reason);
  void report_failure();
  void release_socket();
  std::string server() const;

  ClientReactor& reactor_;
  Url url_;
  Handlers handlers_;
  Stage stage_ = Stage::resolving;
  Socket socket_;
  std::optional<WebSocketCodec> codec_;
  std::uint64_t bytes_read_ = 0;
  std::string failure_;

  std::shared_ptr<const HostLookup> lookup_;
  std::size_t next_address_ = 0;
  int connect_error_ = 0;
  std::optional<TimePoint> deadline_;
  TimePoint address_deadline_;
  /// Sent before the connection opened.
  std::vector<Buffer> early_packets_;
  std::size_t early_bytes_ = 0;
};

}  // namespace tickline::io
