#include "session/channel.hpp"

#include "session/items.hpp"

namespace tickline::rollback {
namespace {

constexpr unsigned counter_bits = 24;

std::int64_t widen_counter(std::uint64_t low, std::int64_t near) {
  constexpr std::uint64_t half = std::uint64_t{1} << (counter_bits - 1);
  const std::uint64_t ahead = (low - static_cast<std::uint64_t>(near) + half) & low_bits(counter_bits);
  return near + static_cast<std::int64_t>(ahead) - static_cast<std::int64_t>(half);
}

}  // namespace

std::optional<Hello> Hello::read(Bytes packet) {
  if (packet.size() != size || packet[0] != hello_byte) return std::nullopt;
  Hello hello{.version = packet[1], .from = packet[2], .to = packet[3]};
  BitReader in(packet.subspan(4));
  hello.settings = read_word(in);
  hello.life = read_word(in);
  in.read_into(hello.offer);
  in.read_into(hello.answered);
  return hello;
}

std::array<std::uint8_t, Hello::size> Hello::write(const PeerCrypto& crypto, const PeerCrypto::Key& secret) const {
  std::array<std::uint8_t, size> packet{hello_byte, version, from, to};
  std::uint8_t* next =
      std::ranges::copy(std::bit_cast<std::array<std::uint8_t, 16>>(std::array{settings, life}), &packet[4]).out;
  std::ranges::copy(answered, std::ranges::copy(offer, next).out);
  crypto.sign(secret, packet);
  return packet;
}

Channel::Channel(PeerCrypto& crypto, const PeerCrypto::Key& secret, const Hello& hello)
    : crypto_(&crypto), secret_(secret), hello_(hello), offer_(crypto.make_key_pair()) {
  BitReader random(offer_.public_key);
  hello_.life = read_word(random);
}

Hello Channel::first_hello() const {
  Hello hello = hello_;
  hello.offer = offer_.public_key;
  return hello;
}

Hello Channel::last_hello() const {
  Hello hello = hello_;
  hello.offer = our_key_;
  hello.answered = their_key_;
  return hello;
}

Channel::Reaction Channel::handle_hello(const Hello& hello) {
  if (keyed() && hello.offer == their_key_) {
    if (hello.answered == our_key_ || confirmed()) return {};
    return {.reply = last_hello()};
  }
  if (hello.answered == PeerCrypto::Key{}) {
    // It may be a recording, so nothing changes until our own offer comes back.
    Hello reply = first_hello();
    reply.answered = hello.offer;
    return {.reply = reply};
  }
  const auto keys = hello.answered == offer_.public_key ? crypto_->agree(offer_, hello.offer, secret_) : std::nullopt;
  if (!keys) return {};
  keys_ = keys;
  our_key_ = offer_.public_key;
  their_key_ = hello.offer;
  offer_ = crypto_->make_key_pair();
  sent_count_ = 0;
  newest_received_ = -1;
  received_ = 0;
  return {last_hello(),
          std::exchange(their_life_, hello.life) == hello.life ? Rekey::same_process : Rekey::new_process};
}

Bytes Channel::seal(Bytes payload, std::span<std::uint8_t> space) {
  if (!keys_) return {};
  const auto counter = static_cast<std::uint64_t>(sent_count_++);
  const std::span<std::uint8_t> packet = space.first(header_bytes + payload.size() + PeerCrypto::tag_bytes);
  packet[0] = hello_.from;
  for (std::size_t i = 1; i < header_bytes; ++i) packet[i] = static_cast<std::uint8_t>(counter >> (8 * (i - 1)));
  std::ranges::copy(payload, &packet[header_bytes]);
  crypto_->seal(keys_->sending, counter, packet, header_bytes);
  return packet;
}

std::optional<Bytes> Channel::open(std::span<std::uint8_t> packet) {
  if (!keys_ || packet.size() < header_bytes + PeerCrypto::tag_bytes) return std::nullopt;
  const std::int64_t counter = widen_counter(BitReader(packet.subspan(1)).read(counter_bits), newest_received_);
  const std::int64_t behind = newest_received_ - counter;
  if (counter < 0 || behind >= 64 || (behind >= 0 && (received_ >> behind & 1) != 0)) return std::nullopt;
  if (!crypto_->open(keys_->receiving, static_cast<std::uint64_t>(counter), packet, header_bytes)) return std::nullopt;
  if (behind < 0) {
    received_ = (behind > -64 ? received_ << -behind : 0) | 1;
    newest_received_ = counter;
  } else {
    received_ |= std::uint64_t{1} << behind;
  }
  return packet.subspan(header_bytes, packet.size() - header_bytes - PeerCrypto::tag_bytes);
}

}  // namespace tickline::rollback
