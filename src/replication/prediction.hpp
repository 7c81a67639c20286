#pragma once

#include <functional>

#include "replication/input_sender.hpp"

namespace tickline {

/// How a client moves its own avatar.
struct Predictor {
  std::string table;
  /// Advances `row` by one tick, in place.
  std::function<void(const Section& section, std::uint32_t* row, const std::uint32_t* input, int tick_rate)> step;
};

/// Runs the player's avatar ahead of the server, and hides the server's corrections by fading them in.
/// The avatar is the first row of the predicted table that the player owns.
class Prediction {
 public:
  Prediction(Predictor predictor, const Model& model, std::size_t section, Seat seat, int tick_rate);

  /// Replays the inputs that the server has not confirmed, and looks part of a tick further with `controls`, so that
  /// a key shows on the frame that read it. Returns whether the server disagreed.
  bool update(const Replica& replica, const InputSender& inputs, const Lanes& controls, TimePoint now);

  std::size_t section() const { return section_number_; }
  /// Nothing while the player has no avatar.
  std::optional<std::size_t> position() const { return position_; }
  const std::uint32_t* row() const { return row_.data(); }
  /// What to draw.
  std::span<const double> values() const { return values_; }

 private:
  void replay(Lanes& row, TickNumber after, const InputSender& inputs) const;
  void absorb_correction();
  void draw(const Lanes& controls, double fraction);

  Predictor predictor_;
  std::size_t section_number_;
  const Section* section_;
  Seat seat_;
  int tick_rate_;

  std::optional<std::size_t> position_;
  /// The avatar after the input of `tick_`, replayed from the server's row of `confirmed_`.
  Lanes row_;
  TickNumber tick_ = 0;
  TickNumber confirmed_ = 0;
  std::uint64_t clock_jumps_ = 0;
  Lanes other_row_;

  /// Leads from the prediction to where the avatar was being drawn. Its share fades.
  std::vector<double> error_;
  double error_share_ = 0;
  TimePoint faded_at_;

  std::vector<double> values_;
  std::vector<double> other_values_;
  std::vector<double> change_;
};

}  // namespace tickline
