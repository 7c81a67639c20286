#pragma once

#include "link/transport_chooser.hpp"
#include "replication/client_core.hpp"

namespace tickline::wasm {

/// The client's core, with the page for its socket and key. Structs cross to and from the page as values.
class PageClient : private Dialer, private Signer {
 public:
  /// Unless `predicted_table` is empty, the page predicts that table.
  PageClient(ClientSetup setup, const std::string& predicted_table, std::optional<TransportKind> only);

  ClientCore& core() { return core_; }
  TransportChooser& chooser() { return chooser_; }

  /// Tells the page the schema once it is known, then any new error, then the events.
  void report_news();
  /// Null before the first snapshot.
  const double* view(TimePoint now);

  /// The controls, for the page to change in place and then apply. These three need the schema.
  double* input() { return input_values_.data(); }
  void apply_input();
  Result<> send_command(std::size_t type, const double* values, TimePoint now);

  /// Gives up the seat but not the room: later updates join it again.
  void step_out(TimePoint now);

 private:
  void start(Channel channel) override;
  void stop(Channel channel) override;
  void send(Channel channel, Lane lane, Bytes packet) override;
  PublicKey public_key() const override;
  Signature sign(Bytes message) const override;

  ClientSetup with_page_predictor(ClientSetup setup, const std::string& table);
  void predict(const Section& section, std::uint32_t* row, const std::uint32_t* input, int tick_rate);
  std::uint32_t find_avatar_id(const Section& section) const;
  void adopt_model(const Model& model);
  void report(const ClientEvent& event);

  const detail::GameType* game_;
  bool described_ = false;
  Error reported_error_;
  Lanes input_lanes_;
  std::vector<double> input_values_;
  std::vector<double> values_;
  /// Found at most once a view; 0 until then.
  std::uint32_t avatar_id_ = 0;
  TransportChooser chooser_;
  ClientCore core_;
};

}  // namespace tickline::wasm
