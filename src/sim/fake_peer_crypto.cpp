#include "sim/fake_peer_crypto.hpp"

#include <algorithm>
#include <bit>

#include "base/checksum.hpp"

namespace tickline {
namespace {

using Key = PeerCrypto::Key;
using Tag = std::array<std::uint8_t, PeerCrypto::tag_bytes>;

Key key_from(std::uint64_t word) { return std::bit_cast<Key>(std::array<std::uint64_t, 4>{word}); }

std::uint64_t hash_of(std::initializer_list<Bytes> parts) {
  Checksum sum;
  for (const Bytes part : parts) sum.add(part);
  return sum.value();
}

Tag tag_of(const Key& key, std::uint64_t counter, Bytes packet) {
  return std::bit_cast<Tag>(
      std::array{hash_of({Bytes(key).first(8), packet.first(packet.size() - PeerCrypto::tag_bytes)}), counter});
}

}  // namespace

Key FakePeerCrypto::derive_key(Bytes secret) const { return key_from(hash_of({secret})); }

PeerCrypto::KeyPair FakePeerCrypto::make_key_pair() { return {.public_key = key_from(random_.next())}; }

std::optional<PeerCrypto::LinkKeys> FakePeerCrypto::agree(const KeyPair& ours, const Key& theirs,
                                                          const Key& shared) const {
  if (theirs == ours.public_key) return std::nullopt;
  return LinkKeys{key_from(hash_of({ours.public_key, theirs, shared})),
                  key_from(hash_of({theirs, ours.public_key, shared}))};
}

bool FakePeerCrypto::verify(const Key& key, Bytes packet) const {
  return std::ranges::equal(tag_of(key, 0, packet), packet.last(tag_bytes));
}

void FakePeerCrypto::seal(const Key& key, std::uint64_t counter, std::span<std::uint8_t> packet,
                          std::size_t /*header_bytes*/) const {
  std::ranges::copy(tag_of(key, counter, packet), packet.last(tag_bytes).begin());
}

bool FakePeerCrypto::open(const Key& key, std::uint64_t counter, std::span<std::uint8_t> packet,
                          std::size_t /*header_bytes*/) const {
  return std::ranges::equal(tag_of(key, counter, packet), packet.last(tag_bytes));
}

}  // namespace tickline
