#include "replication/prediction.hpp"

#include <cmath>

#include "replication/blend.hpp"

namespace tickline {
namespace {

/// In this time a correction shrinks to about a third.
constexpr Duration fade_time = 100ms;
constexpr double faded_out = 1e-4;

}  // namespace

Prediction::Prediction(Predictor predictor, const Model& model, std::size_t section, Seat seat, int tick_rate)
    : predictor_(std::move(predictor)),
      section_number_(section),
      section_(&model.sections()[section]),
      seat_(seat),
      tick_rate_(tick_rate),
      error_(section_->layout.value_count()),
      values_(error_.size()),
      other_values_(error_.size()),
      change_(error_.size()) {}

void Prediction::replay(Lanes& row, TickNumber after, const InputSender& inputs) const {
  for (TickNumber tick = std::max(after, inputs.newest() - inputs.inputs().window()) + 1; tick <= inputs.newest();
       ++tick) {
    if (inputs.inputs().has(tick)) predictor_.step(*section_, row.data(), inputs.inputs().at(tick).data(), tick_rate_);
  }
}

bool Prediction::update(const Replica& replica, const InputSender& inputs, const Lanes& controls, TimePoint now) {
  const Duration elapsed = now - std::exchange(faded_at_, now);
  error_share_ *= std::exp(-std::max(to_seconds(elapsed), 0.0) / to_seconds(fade_time));
  if (error_share_ < faded_out) error_share_ = 0;

  const std::optional<std::size_t> last_position =
      std::exchange(position_, replica.find_avatar(section_number_, seat_));
  if (!position_) return false;
  const Track& track = replica.tracks(section_number_)[*position_];
  // After a pause in drawing there is no picture to keep steady.
  const bool continues = last_position == position_ && elapsed < 5 * fade_time;
  if (continues) replay(row_, tick_, inputs);

  bool corrected = false;
  if (!continues || confirmed_ != track.span(0).last || clock_jumps_ != inputs.jumps()) {
    confirmed_ = track.span(0).last;
    clock_jumps_ = inputs.jumps();
    std::swap(row_, other_row_);
    row_.assign(track.row(0), track.row(0) + section_->stride());
    replay(row_, confirmed_, inputs);
    if (!continues || is_jump(*section_, other_row_.data(), row_.data())) {
      error_share_ = 0;
    } else if (interpolated_fields_differ(section_->layout, other_row_.data(), row_.data())) {
      absorb_correction();
      corrected = true;
    }
  }
  tick_ = std::max(inputs.newest(), confirmed_);
  draw(controls, inputs.fraction());
  return corrected;
}

void Prediction::absorb_correction() {
  const Layout& layout = section_->layout;
  layout.dequantize(other_row_.data(), other_values_.data());
  if (error_share_ > 0) apply_change(layout, error_.data(), error_share_, other_values_.data());
  layout.dequantize(row_.data(), values_.data());
  find_change(layout, values_.data(), other_values_.data(), error_.data());
  error_share_ = 1;
}

void Prediction::draw(const Lanes& controls, double fraction) {
  const Layout& layout = section_->layout;
  other_row_ = row_;
  predictor_.step(*section_, other_row_.data(), controls.data(), tick_rate_);
  layout.dequantize(other_row_.data(), values_.data());
  if (!is_jump(*section_, row_.data(), other_row_.data())) {
    layout.dequantize(row_.data(), other_values_.data());
    find_change(layout, values_.data(), other_values_.data(), change_.data());
    apply_change(layout, change_.data(), 1 - fraction, values_.data());
  }
  if (error_share_ > 0) apply_change(layout, error_.data(), error_share_, values_.data());
}

}  // namespace tickline
