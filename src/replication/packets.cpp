#include "replication/packets.hpp"

namespace tickline {
namespace {

/// In the first byte.
constexpr std::uint8_t view_lags_flag = 0x10;

/// Each lag goes as its difference from the one before, and the first from 0.
constexpr unsigned lag_order(std::size_t position) { return position == 0 ? 8 : 1; }

}  // namespace

Bytes InputPacket::write(BitWriter& out, const Layout& layout) const {
  start_packet(out, MessageType::input);
  out.write(ack.sequence, 16);
  out.write(static_cast<std::uint16_t>(first_tick), 16);
  const bool all_received = ack.earlier == 0xffffffff;
  out.write_flag(all_received);
  if (!all_received) out.write(ack.earlier, 32);
  out.write_golomb(count, 1);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t* input = lanes.data() + i * layout.size();
    const bool repeated = i > 0 && std::equal(input - layout.size(), input, input);
    if (i > 0) out.write_flag(repeated);
    if (!repeated) layout.write_whole(out, input);
  }
  if (!view_lags.empty()) out.patch(0, out.bytes()[0] | view_lags_flag);
  std::int64_t lag = 0;
  for (std::size_t i = 0; i < view_lags.size(); ++i) {
    const std::int64_t before = std::exchange(lag, std::to_underlying(view_lags[i]));
    out.write_golomb(zigzag(lag - before), lag_order(i));
  }
  return out.bytes();
}

bool InputPacket::read(Bytes packet, const Layout& layout, TickNumber near) {
  BitReader in(packet);
  const bool has_view_lags = (in.read(8) & view_lags_flag) != 0;
  ack.sequence = static_cast<std::uint16_t>(in.read(16));
  first_tick = widen(in.read(16), near);
  ack.earlier = in.read_flag() ? 0xffffffff : static_cast<std::uint32_t>(in.read(32));
  const std::uint64_t claimed = in.read_golomb(1);
  if (claimed > max_inputs) return false;
  count = static_cast<std::size_t>(claimed);
  lanes.resize(count * layout.size());
  for (std::size_t i = 0; i < count && in.ok(); ++i) {
    std::uint32_t* input = lanes.data() + i * layout.size();
    if (i > 0 && in.read_flag()) {
      std::copy(input - layout.size(), input, input);
    } else {
      layout.read_whole(in, input);
    }
  }
  view_lags.resize(has_view_lags ? count : 0);
  std::int64_t lag = 0;
  for (std::size_t i = 0; i < view_lags.size(); ++i) {
    lag += unzigzag(in.read_golomb(lag_order(i)));
    if (lag < 0 || lag > 0xffff) return false;
    view_lags[i] = static_cast<ViewLag>(lag);
  }
  return in.finished();
}

TypedRecord TypedRecord::of(std::size_t type, const void* object, std::span<const Layout> layouts) {
  TypedRecord record{type, Lanes(layouts[type].size())};
  layouts[type].object_to_lanes(object, record.lanes.data());
  return record;
}

Bytes TypedRecord::write(BitWriter& out, MessageType kind, std::span<const Layout> layouts) const {
  start_packet(out, kind);
  out.write_varint(type);
  layouts[type].write_whole(out, lanes.data());
  return out.bytes();
}

std::optional<TypedRecord> TypedRecord::read(Bytes packet, std::span<const Layout> layouts) {
  BitReader in(packet);
  in.read(8);
  const std::uint64_t type = in.read_varint();
  if (type >= layouts.size()) return std::nullopt;
  TypedRecord record{.type = static_cast<std::size_t>(type)};
  record.lanes.resize(layouts[record.type].size());
  layouts[record.type].read_whole(in, record.lanes.data());
  if (!in.finished()) return std::nullopt;
  return record;
}

}  // namespace tickline
