#pragma once

#include <map>

#include "io/quic/connection.hpp"

namespace tickline::io::testing {

/// A QUIC connection that does only what a test says, at the time that the test says.
class RawClient {
 public:
  RawClient(const Endpoint& server, std::shared_ptr<const Trust> trust, std::string_view protocol, TimePoint now);

  void poll(TimePoint now);
  void flush(TimePoint now);
  /// Opens a stream, and queues the bytes on it.
  quic::StreamId start_stream(bool two_way, Bytes bytes) const;

  std::unique_ptr<quic::Connection> connection;
  /// It neither reads nor writes in `poll`.
  bool paused = false;
  /// Whether it lets the server send more than the first window.
  bool grants = true;
  std::vector<std::string> datagrams;
  std::map<quic::StreamId, Buffer> streams;
  quic::UdpSocket socket;

 private:
  quic::ReceiveBatch incoming_{128};
  quic::SendBatch outgoing_{socket, 8};
  quic::Inbox inbox_;
};

}  // namespace tickline::io::testing
