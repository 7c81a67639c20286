#include "io/raw_quic_client.hpp"

namespace tickline::io::testing {

RawClient::RawClient(const Endpoint& server, std::shared_ptr<const Trust> trust, std::string_view protocol,
                     TimePoint now)
    : socket(quic::UdpSocket::connected_to(server).value()) {
  connection = quic::Connection::connect(quic::TlsSession::for_client(std::move(trust), "127.0.0.1", protocol),
                                         {socket.local(), quic::Address::of(server.data(), server.size)}, now);
}

void RawClient::poll(TimePoint now) {
  if (paused) return;
  const auto arrivals = incoming_.read(socket, now).value_or(std::span<const quic::Arrival>());
  for (const quic::Arrival& arrival : arrivals) {
    connection->read(arrival, inbox_);
    for (const quic::Inbox::Item& item : inbox_.items) {
      const Bytes bytes = inbox_.bytes_of(item);
      if (item.stream == quic::no_stream) {
        datagrams.emplace_back(as_text(bytes));
        continue;
      }
      streams[item.stream].insert(streams[item.stream].end(), bytes.begin(), bytes.end());
      if (grants) connection->grant(item.stream, bytes.size());
    }
  }
  if (connection->deadline() <= now) flush(now);
}

void RawClient::flush(TimePoint now) {
  connection->write(outgoing_, now);
  outgoing_.send();
}

quic::StreamId RawClient::start_stream(bool two_way, Bytes bytes) const {
  const quic::StreamId stream = connection->open_stream(two_way);
  if (stream != quic::no_stream) connection->append(stream, bytes);
  return stream;
}

}  // namespace tickline::io::testing
