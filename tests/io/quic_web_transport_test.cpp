#include "io/quic/qpack.hpp"
#include "io/quic/web_transport.hpp"
#include "io/quic_rig.hpp"

namespace tickline::io::testing {
namespace {

using quic::Http3Code;
using quic::WebTransportParser;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;

Buffer hex(std::string_view digits) { return from_hex(digits).value(); }

Buffer request_for(const std::string& path, const HttpHeaders& more = {}) {
  HttpHeaders fields{
      {":method", "CONNECT"}, {":protocol", "webtransport"}, {":authority", "game.test"}, {":path", path}};
  fields.insert(fields.end(), more.begin(), more.end());
  const Buffer section = quic::encode_fields(fields);
  Buffer frame{1};
  quic::append_varint(frame, section.size());
  std::ranges::copy(section, std::back_inserter(frame));
  return frame;
}

HttpHeaders response_in(Bytes stream) {
  quic::take_varint(stream);
  const std::uint64_t size = quic::take_varint(stream).value();
  return quic::decode_fields(stream.first(size)).value();
}

RawClient& request_session(QuicRig& rig, const Buffer& request) {
  RawClient& client = rig.add_raw_client(quic::http3_protocol);
  rig.run_until([&] { return client.connection->established(); });
  client.start_stream(false, hex("000400"));
  client.start_stream(true, request);
  rig.run_until([&] { return !client.streams[0].empty(); });
  return client;
}

void open_lane(QuicRig& rig, RawClient& client) {
  client.connection->use_lane(client.connection->open_stream(true), quic::Varint(0));
  client.connection->append(client.connection->lane(), hex("40410000"));
  rig.run_until([&] { return !rig.opened.empty(); });
}

TEST(QuicWire, VarintsMatchTheStandardsExamples) {
  const std::map<std::uint64_t, std::string> examples{{37, "25"},
                                                      {63, "3f"},
                                                      {64, "4040"},
                                                      {15293, "7bbd"},
                                                      {494878333, "9d7f3e7d"},
                                                      {151288809941952652, "c2197c5eff14e88c"}};
  for (const auto& [value, digits] : examples) {
    EXPECT_EQ(to_hex(quic::Varint(value).bytes()), digits);
    const Buffer encoded = hex(digits);
    Bytes cut = Bytes(encoded).first(encoded.size() - 1);
    EXPECT_FALSE(quic::take_varint(cut));
    Bytes whole = encoded;
    EXPECT_EQ(quic::take_varint(whole), value);
  }
}

TEST(QuicWire, PacketsComeOutOfAStreamCutAnywhere) {
  quic::PacketReader reader(3);
  std::vector<std::string> packets;
  for (const std::uint8_t byte : hex("000161000040036263640465")) {
    reader.feed({&byte, 1});
    while (const auto packet = reader.next()) packets.emplace_back(as_text(*packet));
  }
  EXPECT_THAT(packets, ElementsAre("a", "bcd"));
  EXPECT_TRUE(reader.oversized());
}

TEST(QuicWire, TheSettingsAreThoseThatBrowsersNeed) {
  EXPECT_EQ(to_hex(quic::control_stream_preface()), "00041708013301ab60374201c0000000c671706a0194e9cd2901");
}

TEST(WebTransportParser, ReadsARequestByteByByteAfterAnUnknownFrame) {
  WebTransportParser parser;
  ASSERT_TRUE(parser.feed(0, hex("2103aabbcc"), false));
  std::vector<HttpRequest> requests;
  for (const std::uint8_t byte : request_for("/a%20b/v1/connect?x=1", {{"origin", "https://page.test"}})) {
    if (const auto request = parser.feed(0, {&byte, 1}, false).value().request) requests.push_back(*request);
  }
  ASSERT_EQ(requests.size(), 1);
  EXPECT_EQ(requests[0].path, "/a b/v1/connect");
  EXPECT_EQ(requests[0].query, "x=1");
  EXPECT_EQ(requests[0].header("host"), "game.test");
  EXPECT_EQ(requests[0].header("origin"), "https://page.test");
  EXPECT_TRUE(parser.unwrap(hex("00ff")));
  EXPECT_FALSE(parser.unwrap(hex("01ff")));
}

TEST(WebTransportParser, NamesEachBrokenRule) {
  const auto error_of = [](std::int64_t stream, const Buffer& bytes, bool last = false) {
    const auto result = WebTransportParser().feed(stream, bytes, last);
    return result ? Http3Code::no_error : result.error().code;
  };
  EXPECT_EQ(error_of(2, hex("000700")), Http3Code::missing_settings);
  EXPECT_EQ(error_of(2, hex("0004000400")), Http3Code::frame_unexpected);
  EXPECT_EQ(error_of(2, hex("00040133")), Http3Code::frame_error);
  EXPECT_EQ(error_of(2, hex("000400"), true), Http3Code::closed_critical_stream);
  EXPECT_EQ(error_of(2, hex("01")), Http3Code::stream_creation);
  EXPECT_EQ(error_of(2, hex("21ffff"), true), Http3Code::no_error);
  EXPECT_EQ(error_of(0, hex("0001ff")), Http3Code::frame_unexpected);
  EXPECT_EQ(error_of(0, hex("01ffffffffffffffff")), Http3Code::excessive_load);
  EXPECT_EQ(error_of(0, hex("0103ffffff")), Http3Code::decompression_failed);
  EXPECT_EQ(error_of(0, hex("01020000")), Http3Code::message_error);
  EXPECT_EQ(error_of(0, hex("010200"), true), Http3Code::request_incomplete);
  EXPECT_EQ(error_of(4, hex("404104")), Http3Code::id_error);
  EXPECT_EQ(error_of(0, request_for("/", HttpHeaders(101, {"a", "b"}))), Http3Code::decompression_failed);
  EXPECT_EQ(error_of(0, request_for("/", {{"origin", "a\r\nb"}})), Http3Code::decompression_failed);
}

TEST(WebTransportParser, SurvivesDamagedStreams) {
  const std::map<std::int64_t, Buffer> sound{
      {2, quic::control_stream_preface()}, {0, request_for("/v1/connect")}, {4, hex("4041000003616263")}};
  int refused = 0;
  int requests = 0;
  for (unsigned seed = 0; seed < 20'000; ++seed) {
    std::mt19937 random(seed);
    WebTransportParser parser;
    for (auto [stream, bytes] : sound) {
      for (auto changes = random() % 3; changes > 0; --changes) bytes[random() % bytes.size()] = random() & 0xff;
      const std::size_t cut = random() % bytes.size();
      auto result = parser.feed(stream, Bytes(bytes).first(cut), false);
      if (result) result = parser.feed(stream, Bytes(bytes).subspan(cut), random() % 16 == 0);
      refused += result ? 0 : 1;
      if (!result) break;
      requests += result->request ? 1 : 0;
      ASSERT_LT(result->lane.size(), bytes.size()) << "seed " << seed;
    }
  }
  EXPECT_GT(refused, 1000);
  EXPECT_GT(requests, 1000);
}

TEST(WebTransport, CarriesBothLanesAndBelievesNoHeader) {
  QuicRig rig(
      {}, {.proxies = TrustedProxies::parse(std::vector<std::string>{"127.0.0.1"}).value(), .limit_loopback = true});
  RawClient& client = request_session(rig, request_for("/games/v1/connect", {{"x-forwarded-for", "192.0.2.1"}}));
  EXPECT_THAT(response_in(client.streams[0]), Contains(Pair(":status", "200")));
  open_lane(rig, client);
  EXPECT_EQ(rig.peers.at(0).address, "127.0.0.1");

  client.connection->send(Lane::reliable, as_bytes("hello"), rig.time());
  client.connection->send(Lane::unreliable, as_bytes("input"), rig.time());
  client.flush(rig.time());
  rig.send(Lane::reliable, "ok");
  rig.send(Lane::unreliable, "go");
  ASSERT_TRUE(rig.run_until([&] { return rig.packets.size() == 2 && !client.datagrams.empty(); }));
  EXPECT_THAT(rig.packets, UnorderedElementsAre("hello", "input"));
  EXPECT_EQ(to_hex(client.streams[4]), "026f6b");
  EXPECT_EQ(to_hex(as_bytes(client.datagrams[0])), "00676f");

  client.connection->finish(0);
  EXPECT_TRUE(rig.run_until([&] { return !rig.closed.empty(); }));
}

TEST(WebTransport, ClosesWithACapsuleAfterTheLane) {
  QuicRig rig;
  rig.use_virtual_time();
  RawClient& client = request_session(rig, request_for("/v1/connect"));
  open_lane(rig, client);
  client.streams.clear();
  rig.server->send(rig.last(), Lane::reliable, as_bytes("no"));
  rig.server->close(rig.last(), "full");
  rig.run_for(400ms);
  EXPECT_EQ(to_hex(client.streams[4]), "026e6f");
  EXPECT_THAT(client.streams[0], IsEmpty());
  ASSERT_TRUE(rig.run_until([&] { return client.connection->ending().has_value(); }));
  EXPECT_EQ(to_hex(client.streams[0]), "000b6843080000000166756c6c");
}

TEST(WebTransport, AnswersRefusalsWithTheirStatus) {
  QuicRig rig({.refuse = [](const HttpRequest& request) -> std::optional<HttpResponse> {
    return error_response(403, "bad_origin", std::string(request.header("origin")) + " is not allowed");
  }});
  RawClient& lost = request_session(rig, request_for("/index.html"));
  EXPECT_THAT(response_in(lost.streams[0]), Contains(Pair(":status", "404")));
  RawClient& foreign = request_session(rig, request_for("/v1/connect", {{"origin", "https://other.test"}}));
  EXPECT_THAT(response_in(foreign.streams[0]), Contains(Pair(":status", "403")));
  EXPECT_THAT(as_text(foreign.streams[0]), HasSubstr("https://other.test is not allowed"));
  foreign.start_stream(true, hex("40410000"));
  ASSERT_TRUE(rig.run_until([&] { return lost.connection->ending() && foreign.connection->ending(); }));
  EXPECT_THAT(rig.opened, IsEmpty());
}

TEST(WebTransport, AFullServerSaysSoWhereAPageCanReadIt) {
  QuicRig rig({}, {.max_connections = 0});
  RawClient& client = request_session(rig, request_for("/v1/connect"));
  EXPECT_TRUE(rig.run_until([&] { return as_text(client.streams[0]).contains("at its limit of 0 connections"); }));
  EXPECT_THAT(rig.opened, IsEmpty());
}

TEST(WebTransport, BrokenHttp3EndsTheConnection) {
  QuicRig rig;
  RawClient& client = request_session(rig, request_for("/v1/connect"));
  open_lane(rig, client);
  client.start_stream(false, hex("000400"));
  ASSERT_TRUE(rig.run_until([&] { return client.connection->ending().has_value(); }));
  EXPECT_THAT(*client.connection->ending(), HasSubstr("one control stream"));
  EXPECT_THAT(rig.closed, ElementsAre(rig.last()));
}

}  // namespace
}  // namespace tickline::io::testing
