#include <tickline/rollback/sync_test.hpp>

#include "rollback/engine.hpp"
#include "rollback/errors.hpp"

namespace tickline::rollback {

struct SyncTestSession::Parts : InputSource {
  struct Input {
    FrameNumber frame = -1;
    bool connected = true;
    Buffer bytes;
  };

  explicit Parts(SyncTestConfig given)
      : config(std::move(given)),
        engine({.players = config.players, .input_bytes = config.input_bytes, .window = config.check_distance + 1}),
        first_runs(static_cast<std::size_t>(config.check_distance) + 2),
        inputs(first_runs.size() * static_cast<std::size_t>(config.players)) {}

  // Frames stay open for as long as they must run again.
  FrameNumber confirmed_end() const override { return engine.frame() - config.check_distance; }
  InputStatus read(int player, FrameNumber frame, std::span<std::uint8_t> input) const override {
    const Input& kept = inputs[index_of(player, frame)];
    if (!kept.connected) {
      std::ranges::fill(input, 0);
      return InputStatus::disconnected;
    }
    std::ranges::copy(kept.bytes, input.begin());
    return InputStatus::confirmed;
  }

  std::size_t slot_of(FrameNumber frame) const { return static_cast<std::size_t>(frame) % first_runs.size(); }
  std::size_t index_of(int player, FrameNumber frame) const {
    return slot_of(frame) * static_cast<std::size_t>(config.players) + static_cast<std::size_t>(player);
  }
  bool is_connected(int player) const { return (absent >> player & 1) == 0; }

  Result<> check_handle(int handle) const {
    if (handle >= 0 && handle < config.players) return {};
    return failure(ErrorKind::bad_handle, "there is no handle " + std::to_string(handle) + "; they go from 0 to " +
                                              std::to_string(config.players - 1));
  }

  Result<> compare(const SavedState& first, const SavedState& again) {
    if (first.checksum() == again.checksum()) return {};
    mismatched_frame = first.frame;
    const std::string difference =
        config.describe_difference ? config.describe_difference(first.bytes, again.bytes) : "";
    verdict = failure(ErrorKind::checksum_mismatch,
                      "the state of frame " + std::to_string(first.frame) + " differs after a rollback" +
                          (difference.empty() ? "" : ": " + difference) +
                          "; look for a member that a step changes and the saved state leaves out, or else for a "
                          "global, a clock or an outside random source");
    return verdict;
  }

  SyncTestConfig config;
  Engine engine;
  /// Each frame's state as it first came about. The engine only ever saves it after a rollback.
  std::vector<SavedState> first_runs;
  std::vector<Input> inputs;
  /// A bit for each player.
  unsigned absent = 0;
  std::vector<Request> requests;
  FrameNumber checked_frame = 0;
  std::optional<FrameNumber> mismatched_frame;
  Result<> verdict;
};

Result<SyncTestSession> SyncTestSession::create(SyncTestConfig config) {
  const auto checked = all_of({check_range("players", config.players, 1, max_players),
                               check_range("input_bytes", config.input_bytes, 1, max_input_bytes),
                               check_range("check_distance", config.check_distance, 1, max_prediction_window)});
  if (!checked) return std::unexpected(checked.error());
  return SyncTestSession(std::make_unique<Parts>(std::move(config)));
}

SyncTestSession::SyncTestSession(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
SyncTestSession::SyncTestSession(SyncTestSession&&) noexcept = default;
SyncTestSession& SyncTestSession::operator=(SyncTestSession&&) noexcept = default;
SyncTestSession::~SyncTestSession() = default;

Result<> SyncTestSession::add_local_input(int handle, Bytes input) {
  if (auto known = parts_->check_handle(handle); !known) return known;
  if (!parts_->is_connected(handle))
    return failure(ErrorKind::player_disconnected, "handle " + std::to_string(handle) + " is not connected");
  if (input.size() != parts_->config.input_bytes) {
    return invalid("the input has " + std::to_string(input.size()) + " bytes, and input_bytes is " +
                   std::to_string(parts_->config.input_bytes));
  }
  Parts::Input& kept = parts_->inputs[parts_->index_of(handle, frame())];
  kept.frame = frame();
  kept.bytes.assign(input.begin(), input.end());
  return {};
}

Result<> SyncTestSession::set_connected(int handle, bool connected) {
  if (auto known = parts_->check_handle(handle); !known) return known;
  if (connected != parts_->is_connected(handle)) parts_->absent ^= 1U << handle;
  return {};
}

Result<std::span<const Request>> SyncTestSession::advance() {
  if (const auto checked = check(); !checked) return std::unexpected(checked.error());
  Parts& parts = *parts_;
  for (int player = 0; player < parts.config.players; ++player) {
    Parts::Input& kept = parts.inputs[parts.index_of(player, frame())];
    kept.connected = parts.is_connected(player);
    if (kept.connected && kept.frame != frame())
      return invalid("add_local_input was not called for handle " + std::to_string(player) + " on this frame");
  }
  while (parts.engine.poll_final() != nullptr) continue;
  parts.engine.force_rollback(parts.engine.settled_end());
  const std::span<const Request> requests = parts.engine.advance(parts, 1);
  parts.requests.assign(requests.begin(), requests.end());
  SavedState& first_run = parts.first_runs[parts.slot_of(frame())];
  first_run.frame = frame();
  first_run.stored = false;
  parts.requests.emplace_back(SaveRequest(frame(), first_run));
  return parts.requests;
}

Result<> SyncTestSession::check() {
  Parts& parts = *parts_;
  if (!parts.verdict || parts.checked_frame == frame()) return parts.verdict;
  if (auto finished = parts.engine.finish_requests(); !finished) return finished;
  if (!parts.first_runs[parts.slot_of(frame())].stored) {
    return invalid("the request to save frame " + std::to_string(frame()) +
                   " was not carried out; call its store() before the next advance");
  }
  parts.checked_frame = frame();
  for (FrameNumber each = std::max<FrameNumber>(frame() - parts.config.check_distance, 1); each < frame(); ++each) {
    if (auto same = parts.compare(parts.first_runs[parts.slot_of(each)], *parts.engine.saved(each)); !same) return same;
  }
  return {};
}

std::optional<Effect> SyncTestSession::next_effect() { return parts_->engine.poll_effect(); }
FrameNumber SyncTestSession::frame() const { return parts_->engine.frame(); }
std::optional<FrameNumber> SyncTestSession::mismatched_frame() const { return parts_->mismatched_frame; }

}  // namespace tickline::rollback
