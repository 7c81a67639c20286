#pragma once

#include <deque>

#include "rollback/input_format.hpp"

namespace tickline::rollback {

/// What one local player wants to do, kept until frames have taken it.
class LocalControls {
 public:
  static constexpr std::size_t max_waiting_commands = 256;
  /// Of each `once` field. Further presses replace the last.
  static constexpr std::size_t max_waiting_presses = 8;

  /// `format` outlives this.
  explicit LocalControls(InputFormat& format);

  void set(const std::uint32_t* lanes);
  Result<> add_command(std::size_t type, const std::uint32_t* lanes);

  /// The input for the next frame. Valid until the next call.
  Bytes next_input();
  /// A frame has taken what `next_input` gave.
  void mark_taken();
  /// The match has forgotten the pieces that it had.
  void restart_command() { sent_bytes_ = 0; }

 private:
  struct Button {
    std::size_t lane = 0;
    /// In the last `set`.
    bool down = false;
    Lanes presses;
  };

  InputFormat* format_;
  Lanes lanes_;
  std::vector<Button> buttons_;
  std::deque<Buffer> commands_;
  /// Of the first command.
  std::size_t sent_bytes_ = 0;
  Buffer input_;
};

}  // namespace tickline::rollback
