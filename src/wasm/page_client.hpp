#pragma once

#include "replication/client_core.hpp"
#include "wasm/page_link.hpp"
#include "wasm/page_schema.hpp"

namespace tickline::wasm {

/// The client of an authoritative room. Structs cross to and from the page as values.
class PageClient final : public PageLink {
 public:
  /// Unless `predicted_table` is empty, the page predicts that table.
  PageClient(ClientSetup setup, const std::string& predicted_table, int only);

  ClientCore& core() { return core_; }
  ClientLink& link() override { return core_.link(); }
  void update(TimePoint now) override { core_.update(now); }
  /// The schema comes first, once it is known.
  void report_news() override;
  /// Null before the first snapshot.
  const double* view(TimePoint now);

  /// The controls, for the page to change in place and then apply. These three need the schema.
  double* input() { return input_ ? input_->values() : nullptr; }
  void apply_input();
  Result<> send_command(std::size_t type, const double* values, TimePoint now);

 private:
  ClientSetup with_page_predictor(ClientSetup setup, const std::string& table);
  void predict(const Section& section, std::uint32_t* row, const std::uint32_t* input, int tick_rate);
  std::uint32_t find_avatar_id(const Section& section) const;
  void report(const ClientEvent& event);

  const detail::GameType* game_;
  std::optional<PageInput> input_;
  std::vector<double> values_;
  /// Found at most once a view; 0 until then.
  std::uint32_t avatar_id_ = 0;
  ClientCore core_;
};

}  // namespace tickline::wasm
