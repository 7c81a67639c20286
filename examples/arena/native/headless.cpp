#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>
#include <tickline/input_recording.hpp>
#include <utility>

#include "autopilot.hpp"
#include "match.hpp"
#include "modes.hpp"

namespace arena {
namespace {

using Recording = tickline::InputRecording<Arena>;
using Report = nlohmann::ordered_json;

Arena::Input steer(const Match& match, std::optional<Recording>& recording) {
  if (match.own_player() < 0 || match.game() == nullptr) return {};
  if (recording) return recording->input(static_cast<std::size_t>(match.own_player()), match.frame());
  return autopilot(*match.game(), static_cast<tickline::Seat>(match.own_player()), match.frame());
}

/// `forwarded` if any link is, and `none` if there is no link left.
std::string path_of(const Match& match) {
  std::string path = "none";
  for (int player = 0; player < std::ssize(match.players()); ++player) {
    if (match.link(player) && path != "forwarded") path = match.connection().path(player);
  }
  return path;
}

Report report_on(const Match& match, FrameNumber frame, std::uint64_t checksum) {
  std::ostringstream digits;
  digits << std::hex << std::setfill('0') << std::setw(16) << checksum;
  return {{"player", match.own_player() < 0 ? Report() : Report(match.own_player())},
          {"frame", frame},
          {"checksum", digits.str()},
          {"players_present", match.game()->ships.size()},
          {"stalls", match.tally().stalls},
          {"rollbacks", match.tally().rollbacks},
          {"desyncs", match.tally().desyncs},
          {"rejoins", match.tally().rejoins},
          {"bytes_sent", match.traffic().bytes_sent},
          {"packets_sent", match.traffic().packets_sent},
          {"path", path_of(match)}};
}

/// Notices when the match does not go on.
class Watchdog {
 public:
  explicit Watchdog(int seconds) : seconds_(seconds) {}

  void check(FrameNumber frame) {
    constexpr FrameNumber frames_per_line = 300;
    if (frame / frames_per_line > frame_ / frames_per_line || (frame > 0 && frame_ == 0)) {
      std::cerr << "frame " + std::to_string(frame) + "\n";
    }
    if (std::exchange(frame_, frame) != frame) moved_at_ = Clock::now();
    if (Clock::now() - moved_at_ < std::chrono::seconds(seconds_)) return;
    throw std::runtime_error("no new frame for " + std::to_string(seconds_) +
                             " s; check that the others are running, with the same players and secret");
  }

 private:
  int seconds_;
  FrameNumber frame_ = 0;
  Clock::time_point moved_at_ = Clock::now();
};

}  // namespace

int run_headless(const Options& options) {
  std::optional<Recording> recording;
  if (!options.inputs_file.empty()) recording = or_throw(Recording::read(options.inputs_file));
  if (recording && !recording->notice().empty()) std::cerr << recording->notice() + "\n";

  Match match(options);
  Watchdog watchdog(options.timeout_seconds);
  Report report;
  while (options.frames == 0 || !match.everyone_has(options.frames)) {
    std::this_thread::sleep_until(match.next_poll_at());
    match.poll(steer(match, recording));
    watchdog.check(match.frame());
    if (options.frames == 0 || !report.is_null()) continue;
    if (const auto checksum = match.checksum(options.frames)) report = report_on(match, options.frames, *checksum);
  }
  if (report.is_null()) throw std::runtime_error("the match was already past that frame; give a higher --frames");

  // News of a desync takes a round trip.
  report["desyncs"] = match.tally().desyncs;
  if (options.json) {
    std::cout << report << '\n';
  } else {
    for (const auto& entry : report.items()) std::cout << entry.key() << ": " << entry.value() << '\n';
  }
  return match.tally().desyncs == 0 ? 0 : 1;
}

}  // namespace arena
