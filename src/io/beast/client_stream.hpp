#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "io/net/client_reactor.hpp"
#include "io/tls/trust.hpp"

namespace tickline::io {

class TlsCipher;

/// Finds a server, tries its addresses in turn, and adds TLS if the URL asks for it. A subclass speaks the protocol.
/// The reactor shares it while a handler runs, which may destroy its owner.
class ClientStream : public ReactorMember {
 public:
  /// A null `trust` is the system's authorities.
  ClientStream(ClientReactor& reactor, Url url, std::shared_ptr<const Trust> trust);

  std::uint64_t bytes_read() const { return bytes_read_; }
  bool refused_certificate() const { return failure_.code == "bad_certificate"; }

  void handle_events(std::uint32_t events, TimePoint now) override;
  bool attend(TimePoint now) override;

 protected:
  enum class Stage { resolving, connecting, asking, open, failed, closed };

  /// The socket has connected: write the request. Nothing leaves before the certificate has been verified.
  virtual void ask() = 0;
  /// Nothing stands for the end of the connection.
  virtual void handle_bytes(std::optional<Bytes> bytes, TimePoint now) = 0;
  /// The last call.
  virtual void handle_failure(const Error& error) = 0;

  /// Ends `limits::connect_timeout`.
  void mark_open() { stage_ = Stage::open; }
  /// The error waits for the next poll, since this may be reached from the owner's own call.
  void give_up(std::string code, std::string message);
  /// Nothing is called after this.
  void hang_up();

  Stage stage() const { return stage_; }
  Socket& socket() { return socket_; }
  const Socket& socket() const { return socket_; }
  const Url& url() const { return url_; }
  std::string server() const { return host_and_port(url_.host, url_.port); }

 private:
  void await_lookup(TimePoint now);
  void try_next_address(TimePoint now);
  void finish_connecting(TimePoint now);
  bool start_tls();
  void read(TimePoint now);
  void fail_to_connect(std::string code, std::string_view cause);

  ClientReactor& reactor_;
  Url url_;
  std::shared_ptr<const Trust> trust_;
  Stage stage_ = Stage::resolving;
  Socket socket_;
  /// The socket's, if any.
  const TlsCipher* tls_ = nullptr;
  std::uint64_t bytes_read_ = 0;
  Error failure_;

  std::shared_ptr<const HostLookup> lookup_;
  std::size_t next_address_ = 0;
  int connect_error_ = 0;
  std::optional<TimePoint> deadline_;
  TimePoint address_deadline_;
};

}  // namespace tickline::io
