#pragma once

#include "link/transport_chooser.hpp"

namespace tickline::wasm {

/// A client of either model, with the page for its socket and key. An instance of the module has at most one.
class PageLink : private Dialer, public Signer {
 public:
  /// `only` is a `TransportKind`, or -1 for either. The newest is the one that the exports drive.
  explicit PageLink(int only);
  PageLink(const PageLink&) = delete;
  PageLink& operator=(const PageLink&) = delete;
  static PageLink& current() { return *newest; }

  TransportChooser& chooser() { return chooser_; }
  virtual ClientLink& link() = 0;
  virtual void update(TimePoint now) = 0;
  /// Tells the page any new error, then the events.
  virtual void report_news() = 0;
  virtual void leave(TimePoint /*now*/) { link().leave(); }
  /// Gives up the seat but not the room: later updates join it again.
  virtual void step_out(TimePoint now);

  PublicKey public_key() const override;
  Signature sign(Bytes message) const override;

 protected:
  void report_error();

 private:
  void start(Channel channel) override;
  void stop(Channel channel) override;
  void send(Channel channel, Lane lane, Bytes packet) override;

  static inline PageLink* newest = nullptr;
  Error reported_error_;
  TransportChooser chooser_;
};

}  // namespace tickline::wasm
