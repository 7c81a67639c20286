#pragma once

#include "cli/gap_histogram.hpp"
#include "cli/update_meter.hpp"
#include "game/steering.hpp"
#include "host/socket_client.hpp"

namespace tickline::cli {

/// A client that plays by itself, with a key of its own and whatever schema the server has.
class Bot {
 public:
  /// What a bot's connections have done since `start_measuring`.
  struct Counts {
    std::uint64_t bytes_down = 0;
    std::uint64_t bytes_up = 0;
    std::uint64_t reconnects = 0;
    std::uint64_t seats_lost = 0;
  };

  /// `number` picks its way of steering. `loop` outlives it.
  Bot(io::ClientLoop& loop, const Destination& server, JoinRequest request, std::size_t number);

  /// Until then it stands still. `steering` fits the server's model, and outlives the bot's last frame.
  void steer_by(Steering& steering) { steering_ = &steering; }
  /// Runs a frame if one is due, and returns when the next is.
  TimePoint update(TimePoint now);
  /// `gaps` outlives the last poll of the loop.
  void start_measuring(TimePoint now, GapHistogram& gaps);

  const ClientCore& core() const { return client_.core(); }
  std::optional<TransportKind> transport() const { return client_.dialer().chooser().in_use(); }
  bool has_snapshot() const { return core().snapshot_count() != 0; }
  const UpdateMeter& meter() const { return meter_; }
  Counts counts() const;

 private:
  SocketClient client_;
  std::size_t number_;
  Steering* steering_ = nullptr;
  std::optional<TimePoint> steering_since_;
  TimePoint next_frame_;
  std::uint64_t snapshots_seen_ = 0;
  UpdateMeter meter_;
  GapHistogram* gaps_ = nullptr;
  Counts before_;
};

}  // namespace tickline::cli
