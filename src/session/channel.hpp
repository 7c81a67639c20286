#pragma once

#include <tickline/rollback/transport.hpp>

#include "base/peer_crypto.hpp"
#include "base/time.hpp"

namespace tickline::rollback {

/// Who sends a packet, as its first byte: a peer's number, or one of these.
inline constexpr std::uint8_t from_spectator = 16;
inline constexpr std::uint8_t from_host = 17;
inline constexpr std::uint8_t hello_byte = 0xff;

/// The packet of a handshake. It is signed with the match's secret.
struct Hello {
  static constexpr std::uint8_t current_version = 1;
  static constexpr std::size_t size = 4 + 8 + 8 + 32 + 32 + PeerCrypto::tag_bytes;

  /// Nothing unless the packet is as long as a hello. The signature is not checked.
  static std::optional<Hello> read(Bytes packet);
  std::array<std::uint8_t, size> write(const PeerCrypto& crypto, const PeerCrypto::Key& secret) const;

  std::uint8_t version = current_version;
  std::uint8_t from = 0;
  std::uint8_t to = 0;
  std::uint64_t settings = 0;
  /// Random for each link, so that new keys alone don't look like a new process.
  std::uint64_t life = 0;
  PeerCrypto::Key offer{};
  /// The offer that this answers, which proves that it is fresh. Zeros in a first hello.
  PeerCrypto::Key answered{};
};

enum class Rekey : std::uint8_t { none, same_process, new_process };

/// Keys, counters and replay protection between two machines. Either may start a handshake at any time, and the old
/// keys stay until it is done.
class Channel {
 public:
  /// The sender, and the low 24 bits of its counter.
  static constexpr std::size_t header_bytes = 4;

  struct Reaction {
    std::optional<Hello> reply;
    Rekey rekey = Rekey::none;
  };

  /// `hello` has our `from`, `to` and `settings`. `crypto` outlives the channel.
  Channel(PeerCrypto& crypto, const PeerCrypto::Key& secret, const Hello& hello);

  /// The hello has been verified.
  Reaction handle_hello(const Hello& hello);
  /// Asks for new keys.
  Hello first_hello() const;
  /// Finishes the handshake. Repeat it while `keyed` and not `confirmed`.
  Hello last_hello() const;

  bool keyed() const { return keys_.has_value(); }
  /// A packet has come under the present keys.
  bool confirmed() const { return newest_received_ >= 0; }

  /// Writes a packet into `space`, which is large enough, and returns it.
  Bytes seal(Bytes payload, std::span<std::uint8_t> space);
  /// Decrypts in place. Nothing for a forgery, a damaged packet, a repeat or one that 64 others have overtaken.
  std::optional<Bytes> open(std::span<std::uint8_t> packet);

  /// Counters start at 0 with each set of keys.
  std::int64_t sent_count() const { return sent_count_; }
  std::int64_t newest_received() const { return newest_received_; }

 private:
  PeerCrypto* crypto_;
  PeerCrypto::Key secret_;
  Hello hello_;
  /// Not yet used for any keys.
  PeerCrypto::KeyPair offer_;
  PeerCrypto::Key our_key_{};
  PeerCrypto::Key their_key_{};
  std::optional<std::uint64_t> their_life_;
  std::optional<PeerCrypto::LinkKeys> keys_;
  std::int64_t sent_count_ = 0;
  std::int64_t newest_received_ = -1;
  /// Bit n stands for n packets before the newest.
  std::uint64_t received_ = 0;
};

}  // namespace tickline::rollback
