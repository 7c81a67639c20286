#include "wasm/frame_view.hpp"

#include <cmath>

namespace tickline::wasm {
namespace {

/// The time constant, as for a predicted avatar.
constexpr double fade_seconds = 0.1;
constexpr double faded_share = 0.002;

/// Null past the section's end.
const std::uint32_t* row_in(const Frame& frame, const Model& model, std::size_t section, std::size_t index) {
  const std::size_t first = index * model.sections()[section].stride();
  return first < frame.sections[section].size() ? &frame.sections[section][first] : nullptr;
}

}  // namespace

void FrameView::reset(const Frame& frame) {
  previous_ = current_ = frame;
  tick_ = mistaken_tick_ = -1;
  corrections_.clear();
}

void FrameView::handle_load(const Frame& frame) {
  if (tick_ >= 0) {
    std::swap(mistaken_, current_);
    mistaken_tick_ = std::exchange(tick_, -1);
  }
  previous_ = current_ = frame;
}

void FrameView::handle_step(TickNumber tick, const Frame& frame) {
  std::swap(previous_, current_);
  current_ = frame;
  tick_ = tick;
  if (tick != mistaken_tick_) return;
  mistaken_tick_ = -1;
  for (std::size_t section = 0; section < frame.sections.size(); ++section) {
    for (std::size_t index = 0; const std::uint32_t* row = row_in(frame, *model_, section, index); ++index) {
      if (const std::uint32_t* old_row = row_in(mistaken_, *model_, section, index))
        correct(section, index, old_row, row);
    }
  }
}

FrameView::Correction* FrameView::find_correction(std::size_t section, std::size_t index) {
  const auto found = std::ranges::find_if(
      corrections_, [&](const Correction& each) { return each.section == section && each.index == index; });
  return found == corrections_.end() ? nullptr : &*found;
}

void FrameView::correct(std::size_t section, std::size_t index, const std::uint32_t* old_row,
                        const std::uint32_t* row) {
  const Section& rows = model_->sections()[section];
  if (is_jump(rows, old_row, row) || !interpolated_fields_differ(rows.layout, old_row, row)) return;
  const std::size_t count = rows.layout.value_count();
  numbers_.resize(2 * count);
  double* drawn = numbers_.data();
  rows.layout.dequantize(old_row, drawn);
  rows.layout.dequantize(row, drawn + count);
  Correction* correction = find_correction(section, index);
  if (correction == nullptr) {
    correction = &corrections_.emplace_back(Correction{.section = section, .index = index});
  } else if (!is_jump(rows, correction->row.data(), old_row)) {
    apply_change(rows.layout, correction->change.data(), correction->share, drawn);
  }
  correction->row.assign(row, row + rows.stride());
  correction->change.resize(count);
  correction->share = 1;
  find_change(rows.layout, drawn + count, drawn, correction->change.data());
}

const double* FrameView::values(double fraction, TimePoint now) {
  const double kept = std::exp(-std::max(0.0, to_seconds(now - std::exchange(drawn_at_, now))) / fade_seconds);
  for (Correction& correction : corrections_) correction.share *= kept;
  std::erase_if(corrections_, [](const Correction& each) { return each.share < faded_share; });

  // A world with no fields still needs an address.
  numbers_.assign(1, 0);
  for (std::size_t section = 0; section < current_.sections.size(); ++section) {
    const Section& rows = model_->sections()[section];
    if (!rows.is_table()) {
      add_row(section, 0, fraction);
      continue;
    }
    const std::size_t count_at = numbers_.size();
    numbers_.push_back(0);
    for (std::uint32_t index = 0; const std::uint32_t* row = row_in(current_, *model_, section, index); ++index) {
      if (!rows.alive(row)) continue;
      ++numbers_[count_at];
      numbers_.push_back(entity_id(row[rows.identity_lane()], index));
      numbers_.push_back(row[rows.owner_lane()]);
      add_row(section, index, fraction);
    }
  }
  return numbers_.data() + 1;
}

void FrameView::add_row(std::size_t section, std::size_t index, double fraction) {
  const Section& rows = model_->sections()[section];
  const std::uint32_t* row = row_in(current_, *model_, section, index);
  const std::size_t first = numbers_.size();
  numbers_.resize(first + rows.layout.value_count());
  // Backwards from the newer row, so that what is not interpolated is of the present.
  blender_.blend(rows, row, row_in(previous_, *model_, section, index), 1 - fraction, numbers_.data() + first);
  const Correction* correction = find_correction(section, index);
  if (correction != nullptr && !is_jump(rows, correction->row.data(), row))
    apply_change(rows.layout, correction->change.data(), correction->share, numbers_.data() + first);
}

Result<> ShownGame::start(const LogHeader& header) {
  auto started = game_.start(header);
  if (started) view_.reset(game_.frame());
  return started;
}

void ShownGame::step(const TickInputs& tick, const rollback::StepRequest* effects) {
  game_.step(tick, effects);
  view_.handle_step(tick.number, game_.frame());
}

bool ShownGame::load(Bytes state) {
  if (!game_.load(state)) return false;
  view_.handle_load(game_.frame());
  return true;
}

}  // namespace tickline::wasm
