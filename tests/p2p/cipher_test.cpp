#include <gtest/gtest.h>

#include "p2p/sodium_peer_crypto.hpp"

namespace tickline::rollback::testing {
namespace {

constexpr std::size_t header_bytes = 4;

Buffer plain_packet() {
  const Bytes text = as_bytes("headthe player pressed punch, and then kick................");
  return {text.begin(), text.end()};
}

struct Cipher : ::testing::Test {
  PeerCrypto::LinkKeys agree(const PeerCrypto::KeyPair& ours, const PeerCrypto::KeyPair& theirs,
                             std::string_view secret) const {
    const auto keys = crypto->agree(ours, theirs.public_key, crypto->derive_key(as_bytes(secret)));
    EXPECT_TRUE(keys);
    return keys.value_or(PeerCrypto::LinkKeys{});
  }
  Buffer sealed(std::uint64_t counter) const {
    Buffer packet = plain_packet();
    crypto->seal(key, counter, packet, header_bytes);
    return packet;
  }
  bool opens(const PeerCrypto::Key& with, std::uint64_t counter, Buffer packet) const {
    return crypto->open(with, counter, packet, header_bytes);
  }

  std::shared_ptr<PeerCrypto> crypto = make_sodium_peer_crypto();
  PeerCrypto::KeyPair ann = crypto->make_key_pair();
  PeerCrypto::KeyPair bob = crypto->make_key_pair();
  PeerCrypto::Key key = crypto->derive_key(as_bytes("key"));
};

TEST_F(Cipher, KeysNeedBothTheExchangeAndTheSecret) {
  const auto anns = agree(ann, bob, "secret");
  EXPECT_EQ(anns.sending, agree(bob, ann, "secret").receiving);
  EXPECT_EQ(anns.receiving, agree(bob, ann, "secret").sending);
  EXPECT_NE(anns.sending, anns.receiving);
  EXPECT_NE(anns.sending, agree(bob, ann, "Secret").receiving);
  EXPECT_NE(anns.sending, agree(crypto->make_key_pair(), ann, "secret").receiving);
}

TEST_F(Cipher, RefusesAReflectedOrDegenerateKey) {
  EXPECT_FALSE(crypto->agree(ann, ann.public_key, key));
  EXPECT_FALSE(crypto->agree(ann, {}, key));
  EXPECT_FALSE(crypto->agree(ann, {1}, key));
}

TEST_F(Cipher, HidesAllButTheHeader) {
  Buffer packet = sealed(5);
  EXPECT_TRUE(as_text(packet).starts_with("head"));
  EXPECT_FALSE(as_text(packet).contains("punch"));
  EXPECT_NE(packet, sealed(5 + (std::uint64_t{1} << 32)));
  ASSERT_TRUE(crypto->open(key, 5, packet, header_bytes));
  EXPECT_TRUE(as_text(packet).starts_with("headthe player pressed punch"));
}

TEST_F(Cipher, AWrongKeyOrCounterOpensNothing) {
  EXPECT_TRUE(opens(key, 5, sealed(5)));
  EXPECT_FALSE(opens(key, 6, sealed(5)));
  EXPECT_FALSE(opens(crypto->derive_key({}), 5, sealed(5)));
}

TEST_F(Cipher, AnyFlippedBitOrCutIsNoticed) {
  Buffer signed_packet = plain_packet();
  crypto->sign(key, signed_packet);
  EXPECT_TRUE(crypto->verify(key, signed_packet));
  EXPECT_FALSE(crypto->verify(crypto->derive_key({}), signed_packet));
  for (std::size_t bit = 0; bit < 8 * signed_packet.size(); ++bit) {
    const auto flipped = [bit](Buffer packet) {
      packet[bit / 8] ^= static_cast<std::uint8_t>(1 << bit % 8);
      return packet;
    };
    const auto cut = [bit](Buffer packet) {
      packet.resize(bit / 8);
      return packet;
    };
    EXPECT_FALSE(opens(key, 5, flipped(sealed(5))) || opens(key, 5, cut(sealed(5)))) << bit;
    EXPECT_FALSE(crypto->verify(key, flipped(signed_packet)) || crypto->verify(key, cut(signed_packet))) << bit;
  }
}

}  // namespace
}  // namespace tickline::rollback::testing
