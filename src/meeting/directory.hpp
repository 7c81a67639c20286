#pragma once

#include <map>
#include <unordered_map>

#include "base/token_bucket.hpp"
#include "meeting/limits.hpp"
#include "meeting/packets.hpp"

namespace tickline::rollback::meeting {

/// An answer must leave from the address that the question came to, or a NAT drops it.
struct Route {
  Address remote{};
  Address local{};
};

/// Who is asking to enter. It has proved its address.
struct Caller {
  Key public_key{};
  PeerCrypto::LinkKeys keys;
  Route route;
  Entry entry;
};

/// Lets each counter pass once, up to 64 late.
class ReplayWindow {
 public:
  bool admit(std::uint64_t counter);
  std::uint64_t newest() const { return newest_; }

 private:
  std::uint64_t newest_ = 0;
  std::uint64_t seen_ = 1;
};

struct Gathering;

struct Member : Caller {
  Member(const Caller& caller, TimePoint now) : Caller(caller), heard_at(now) {}

  bool listens(TimePoint now) const { return !left && now - heard_at < limits::short_silence; }

  MemberId id = 0;
  Gathering* gathering = nullptr;
  std::size_t place = 0;
  TimePoint heard_at;
  bool left = false;
  /// The last that it has acknowledged.
  std::uint32_t revision = 0;
  ReplayWindow counters;
  TokenBucket questions{limits::questions_per_member_second, limits::questions_per_member_second, heard_at};
  TokenBucket forwarding{limits::forwarded_bytes_per_member_second, 2 * limits::forwarded_bytes_per_member_second,
                         heard_at};
};

/// A meeting, as the server has it.
struct Gathering {
  int present() const;
  int players() const;
  /// Once it is, its players' places never empty.
  bool complete() const { return present() == machines; }
  void note_change(std::size_t place) {
    ++revision;
    changed_on[place] = revision;
  }

  Code code = 0;
  Key game{};
  int machines = 0;
  /// All its keys come from this.
  Key secret{};
  Address opener{};
  TimePoint opened_at;
  /// When the last place was asked for, while it is not yet given.
  std::optional<TimePoint> roll_call_at;
  std::array<Member*, place_count> members{};
  std::uint32_t revision = 0;
  std::array<std::uint32_t, place_count> changed_on{};
};

/// Players' machines know each other, and spectators only the first.
constexpr bool are_introduced(std::size_t a, std::size_t b) {
  return a != b && (std::min(a, b) == 0 || !is_spectator(std::max(a, b)));
}

/// A server's meetings, and who gets into them.
class Directory {
 public:
  template <class T>
  using Granted = std::expected<T, MeetingFailure>;

  /// The codec outlives this.
  Directory(const Codec& codec, bool limit_loopback);

  /// Whether the address may cost the server another key exchange now.
  bool allow_entry(const Address& from, TimePoint now);
  /// After `allow_entry`. Null if the caller must ask again.
  Granted<Member*> admit(const Caller& caller, TimePoint now);
  /// The member may be gone afterwards, and its meeting too.
  void leave(Member& member, TimePoint now);
  /// Drops what has been silent or open for too long.
  void sweep(TimePoint now);

  Member* find(MemberId id);
  Member* find(const Key& public_key);
  std::size_t size() const { return gatherings_.size(); }

 private:
  struct Site {
    TokenBucket entries;
    TokenBucket guesses;
    int meetings = 0;
  };

  /// Null if limits don't apply to it.
  Site* find_site(const Address& address);
  Granted<Member*> open(const Caller& caller, TimePoint now);
  Granted<Member*> seat(const Caller& caller, Gathering& gathering, std::size_t place, TimePoint now);
  /// Whether each joiner has been heard since the last place was asked for, or has lost its own.
  bool call_roll(Gathering& gathering, TimePoint now);
  void vacate(Gathering& gathering, std::size_t place);
  /// Empties the places that are due, and closes the meeting if that is due.
  void review(Gathering& gathering, TimePoint now);
  Key draw();

  const Codec& codec_;
  bool limit_loopback_;
  Key seed_;
  std::uint64_t draws_ = 0;
  MemberId last_id_ = 0;
  std::map<Code, Gathering> gatherings_;
  std::unordered_map<MemberId, Member> members_;
  std::map<Key, MemberId> ids_;
  std::map<Address, Site> sites_;
};

}  // namespace tickline::rollback::meeting
