#include "session/desync.hpp"

#include "base/checksum.hpp"

namespace tickline::rollback {
namespace {

constexpr std::size_t max_kept_bytes = 32UL << 20;
/// A lost one does no harm, as each covers all frames before it.
constexpr int checksum_copies = 2;
constexpr Duration explanation_patience = 5s;

}  // namespace

std::uint64_t StateHistory::Entry::chain() const {
  Checksum sum;
  sum.add(std::bit_cast<std::array<std::uint8_t, 16>>(std::array{chain_before, checksum}));
  return sum.value() ^ sum.value() >> 32;
}

void StateHistory::add(const SavedState& final_state) {
  Entry& entry = entries_[static_cast<std::size_t>(final_state.frame) % kept_frames];
  entry.frame = newest_ = final_state.frame;
  entry.checksum = final_state.checksum();
  entry.chain_before = chain_;
  chain_ = entry.chain();
  if (!keep_states_) return;
  const std::size_t size = final_state.bytes.size();
  entry.state.assign(final_state.bytes.begin(),
                     size <= max_snapshot_bytes ? final_state.bytes.end() : final_state.bytes.begin());
  if (size * kept_frames <= max_kept_bytes) return;
  const FrameNumber oldest = newest_ - static_cast<FrameNumber>(max_kept_bytes / size);
  for (Entry& old : entries_) {
    if (old.frame <= oldest) old.state = Buffer();
  }
}

const StateHistory::Entry* StateHistory::find(FrameNumber frame) const {
  const Entry& entry = entries_[static_cast<std::size_t>(frame) % kept_frames];
  return frame >= 0 && entry.frame == frame ? &entry : nullptr;
}

void DesyncWatch::write_checksum(Link& link, FrameNumber packet_frame, const StateHistory& history) {
  const StateHistory::Entry* entry = history.newest_check();
  if (entry == nullptr) return;
  if (std::exchange(sent_frame_, entry->frame) != entry->frame) repeats_ = checksum_copies;
  if (repeats_ == 0) return;
  --repeats_;
  BitWriter& out = link.add(Item::checksum);
  write_signed(out, entry->frame - packet_frame);
  out.write(static_cast<std::uint32_t>(entry->chain()), 32);
}

void DesyncWatch::read_checksum(BitReader& in, FrameNumber packet_frame, bool counts) {
  const FrameNumber frame = packet_frame + read_signed(in);
  const auto chain = static_cast<std::uint32_t>(in.read(32));
  // The oldest stays, or a machine that is always ahead would never be compared with.
  if (in.ok() && counts && !early_) early_ = {frame, chain};
}

std::optional<Event> DesyncWatch::update(Link& link, const StateHistory& history, TimePoint now) {
  if (early_ && early_->first <= history.newest()) {
    const StateHistory::Entry* own = history.find(early_->first);
    if (own != nullptr && static_cast<std::uint32_t>(own->chain()) != early_->second)
      send_checksums(link, history, own->frame, now);
    early_.reset();
  }
  if (stage_ == Stage::agreed || stage_ == Stage::reported || (stage_ != Stage::explained && now < give_up_at_))
    return std::nullopt;
  const bool found = stage_ != Stage::awaiting_checksums && event_.local_checksum != event_.remote_checksum;
  event_.detail = (found ? "the states first differ on frame " : "the states differed by frame ") +
                  std::to_string(event_.frame) + (difference_.empty() ? "" : ": " + difference_);
  stage_ = Stage::reported;
  own_state_ = Buffer();
  return event_;
}

void DesyncWatch::send_checksums(Link& link, const StateHistory& history, FrameNumber suspect_frame, TimePoint now) {
  if (stage_ != Stage::agreed) return;
  stage_ = Stage::awaiting_checksums;
  give_up_at_ = now + explanation_patience;
  event_.frame = suspect_frame;
  BitWriter out;
  out.write(static_cast<std::uint8_t>(BulkKind::checksums), 8);
  for (FrameNumber frame = history.newest() + 1 - FrameNumber{StateHistory::kept_frames}; frame <= history.newest();
       ++frame) {
    const StateHistory::Entry* entry = history.find(frame);
    if (entry == nullptr) continue;
    listed_.emplace_back(frame, entry->checksum);
    write_frame(out, frame);
    write_word(out, entry->checksum);
  }
  link.send_bulk(out.bytes());
}

void DesyncWatch::handle_checksums(Bytes message, Link& link, const StateHistory& history, TimePoint now) {
  send_checksums(link, history, std::max<FrameNumber>(history.newest(), 0), now);
  if (stage_ != Stage::awaiting_checksums) return;
  stage_ = Stage::awaiting_state;
  for (BitReader in(message); in.bits_left() > 0;) {
    const FrameNumber frame = read_frame(in);
    const std::uint64_t theirs = read_word(in);
    const auto own = std::ranges::lower_bound(listed_, std::pair(frame, std::uint64_t{0}));
    if (!in.ok() || own == listed_.end() || own->first != frame || own->second == theirs) continue;
    event_.frame = frame;
    event_.local_checksum = own->second;
    event_.remote_checksum = theirs;
    if (const StateHistory::Entry* entry = history.find(frame)) own_state_ = entry->state;
    break;
  }
  Buffer reply{static_cast<std::uint8_t>(BulkKind::state)};
  reply.insert(reply.end(), own_state_.begin(), own_state_.end());
  link.send_bulk(reply);
}

void DesyncWatch::handle_state(Bytes message, const StateDescriber& describe) {
  if (stage_ != Stage::awaiting_state) return;
  stage_ = Stage::explained;
  if (describe && !message.empty() && !own_state_.empty()) difference_ = describe(own_state_, message);
}

}  // namespace tickline::rollback
