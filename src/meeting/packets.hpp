#pragma once

#include <tickline/rollback/meeting.hpp>

#include "base/bits.hpp"
#include "base/peer_crypto.hpp"
#include "meeting/code.hpp"

// The packets of docs/meeting.md.

namespace tickline::rollback::meeting {

using Key = PeerCrypto::Key;
using Tag = std::array<std::uint8_t, PeerCrypto::tag_bytes>;
using MemberId = std::uint32_t;

inline constexpr std::uint8_t protocol_version = 1;
/// The mark, the version and the kind.
inline constexpr std::size_t prefix_bytes = 7;
/// With its padding. No answer to a knock is larger, as the sender's address may be forged.
inline constexpr std::size_t knock_bytes = 96;
inline constexpr std::size_t max_datagram_bytes = 1200;
/// Players' machines have the first places, and spectators those from `max_players` on.
inline constexpr std::size_t place_count = max_players + max_spectators;
inline constexpr std::size_t max_introductions = 12;

constexpr bool is_spectator(std::size_t place) { return place >= max_players; }

/// `knock` and `decline` keep their numbers and their forms in every version.
enum class Kind : std::uint8_t { knock, decline, cookie, enter, refusal, roster, status, leave, forward, ping, pong };

struct Prefix {
  std::uint8_t version = 0;
  Kind kind = Kind::knock;
};

/// Nothing for any other protocol's packet, such as QUIC's or a session's.
std::optional<Prefix> read_prefix(Bytes packet);

/// What follows the prefix of a sealed packet.
struct Envelope {
  static constexpr std::size_t end = prefix_bytes + 4 + 6;
  static Envelope read(BitReader& in);

  MemberId member = 0;
  std::uint64_t counter = 0;
};

/// `again` is from a member that has lost touch, perhaps because its address has changed.
enum class Wish : std::uint8_t { host, join, watch, resume, again };

struct Entry {
  /// Nothing if it is malformed or out of range.
  static std::optional<Entry> read(BitReader& in);
  void write(BitWriter& out) const;

  Wish wish = Wish::host;
  Ticket ticket;
  Key game{};
  int machines = 0;
  int players = 0;
  bool direct = true;
  Address local{};
};

/// Who has a place now. Nobody, if `member` is 0.
struct Introduction {
  static Introduction read(BitReader& in);
  void write(BitWriter& out) const;

  std::size_t place = 0;
  MemberId member = 0;
  int players = 0;
  /// For these two members' pings.
  Key key{};
  /// Port 0 means that there is none to try.
  Address outer{};
  Address local{};
};

/// What the server tells a member. Introductions follow it, for the places that changed after the revision `since` and
/// up to `until`.
struct Roster {
  static Roster read(BitReader& in);
  void write(BitWriter& out) const;

  Ticket ticket;
  std::size_t place = 0;
  int machines = 0;
  int present = 0;
  int players = 0;
  /// Zeros for a member that has no use for one.
  Key player_secret{};
  Key spectator_secret{};
  std::uint32_t since = 0;
  std::uint32_t until = 0;
  /// There are later changes.
  bool more = false;
};

/// Makes and opens packets, in memory that it keeps. A result is valid until the next of its kind.
class Codec {
 public:
  explicit Codec(std::shared_ptr<PeerCrypto> crypto) : crypto_(std::move(crypto)) {}

  PeerCrypto& crypto() const { return *crypto_; }

  BitWriter& begin(Kind kind);
  /// `clear` goes between the envelope and the part that is encrypted.
  BitWriter& begin_sealed(Kind kind, MemberId member, std::initializer_list<Bytes> clear = {});
  Bytes finish_signed(const Key& key);
  Bytes finish_sealed(const Key& key);

  /// The part that was encrypted, if the packet is genuine.
  std::optional<Bytes> open(const Key& key, Bytes packet, std::size_t clear_bytes = 0);

  /// What only a holder of `key` can make of an address and a number.
  Tag vouch(const Key& key, const Address& address, std::uint64_t number) const;
  /// One of many independent keys.
  Key derive(const Key& key, std::uint64_t number) const;

 private:
  std::span<std::uint8_t> with_room_for_tag();

  std::shared_ptr<PeerCrypto> crypto_;
  BitWriter out_;
  /// One for all keys, so that none sees a value twice even if its holder was forgotten in between.
  std::uint64_t counter_ = 0;
  std::size_t header_bytes_ = 0;
  std::array<std::uint8_t, max_datagram_bytes> finished_{};
  std::array<std::uint8_t, max_datagram_bytes> opened_{};
};

template <class Array>
Array read_array(BitReader& in) {
  Array bytes{};
  in.read_into(bytes);
  return bytes;
}

inline int read_byte(BitReader& in) { return static_cast<int>(in.read(8)); }
inline void write_byte(BitWriter& out, auto value) { out.write(static_cast<std::uint8_t>(value), 8); }

/// In a time that doesn't tell where they differ.
bool same_tag(const Tag& a, const Tag& b);

}  // namespace tickline::rollback::meeting
