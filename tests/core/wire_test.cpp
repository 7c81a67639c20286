#include "core/support.hpp"

namespace tickline::testing {
namespace {

TEST(Bits, ReadWhatWasWritten) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const auto each_value = [seed](auto&& visit) {
      Random random(seed);
      for (int i = 0; i < 100; ++i) {
        const auto bits = static_cast<unsigned>(random.integer(0, 34));
        const std::uint64_t value = random.next() & low_bits(bits);
        visit(value, bits, static_cast<unsigned>(random.integer(0, 32)));
      }
    };
    BitWriter out;
    each_value([&](std::uint64_t value, unsigned bits, unsigned order) {
      out.write(value, bits);
      out.write_golomb(value, order);
      out.write_varint(value << 30);
    });
    BitReader in(out.bytes());
    each_value([&](std::uint64_t value, unsigned bits, unsigned order) {
      ASSERT_EQ(in.read(bits), value) << "seed " << seed;
      ASSERT_EQ(in.read_golomb(order), value) << "seed " << seed;
      ASSERT_EQ(in.read_varint(), value << 30) << "seed " << seed;
    });
    ASSERT_TRUE(in.finished());
  }
}

TEST(Bits, BadLengthsFail) {
  for (const Buffer& bytes : {Buffer{5, 'a'}, Buffer(12, 0xff), Buffer{0xff, 0xff, 0xff, 0xff, 0x0f}, Buffer{0x80}}) {
    BitReader in(bytes);
    EXPECT_TRUE(in.read_sized(1000).empty());
    EXPECT_FALSE(in.ok());
  }
  const Buffer zeros(100);
  BitReader in(zeros);
  in.read_golomb(0);
  EXPECT_FALSE(in.ok());
}

TEST(Bits, CountersWidenAcrossAWrap) {
  EXPECT_EQ(widen(2, 65534), 65538);
  EXPECT_EQ(widen(65534, 65538), 65534);
  EXPECT_EQ(widen(1, (1LL << 32) - 1), (1LL << 32) + 1);
}

template <class Message>
void expect_only_the_whole_decodes(const Message& message) {
  BitWriter out;
  encode(out, message);
  Buffer packet = out.copy();
  const auto decoded = decode<Message>(packet);
  ASSERT_TRUE(decoded);
  EXPECT_TRUE(std::ranges::equal(encode(out, decoded.value_or(Message{})), packet));
  for (std::size_t size = 0; size < packet.size(); ++size) EXPECT_FALSE(decode<Message>(Bytes(packet).first(size)));
  packet.push_back(0);
  EXPECT_FALSE(decode<Message>(packet));
}

TEST(Messages, RoundTripAndRefuseAnyOtherLength) {
  expect_only_the_whole_decodes(Challenge{.nonce = {1, 2, 3}});
  expect_only_the_whole_decodes(Hello{.session = ~0ULL, .request = {JoinMode::create, "plaza", "abc", 4, 30}});
  expect_only_the_whole_decodes(
      Welcome{.room = "r", .seat = Seat{3}, .tick = 1LL << 40, .position = -0.5, .schema = {1}});
  expect_only_the_whole_decodes(Refusal{{"room_full", "no seat"}, true});
  expect_only_the_whole_decodes(Ping{7, 300});
  expect_only_the_whole_decodes(Pong{.position = 12.25, .held = 3ms, .slack = InputSlack{9, -1.5}});
}

TEST(Messages, AnotherVersionIsReadNoFurther) {
  const Buffer hello{static_cast<std::uint8_t>(MessageType::hello), 9, 0xff, 0xff};
  EXPECT_EQ(decode<Hello>(hello).value_or(Hello{}).version, 9U);
}

}  // namespace
}  // namespace tickline::testing
