#include "meeting/directory.hpp"

#include "meeting/ip.hpp"

namespace tickline::rollback::meeting {
namespace {

using Failure = MeetingFailure;

std::optional<std::size_t> place_of_ticket(const Gathering& gathering, const Ticket& ticket) {
  for (const Member* member : gathering.members) {
    if (member != nullptr && same_tag(member->entry.ticket.secret, ticket.secret)) return member->place;
  }
  return std::nullopt;
}

std::optional<std::size_t> free_place(const Gathering& gathering, bool spectator) {
  const std::size_t end = spectator ? place_count : static_cast<std::size_t>(gathering.machines);
  for (std::size_t place = spectator ? max_players : 0; place < end; ++place) {
    if (gathering.members[place] == nullptr) return place;
  }
  return std::nullopt;
}

/// Each machine that is still to come needs room for a player.
bool has_room(const Gathering& gathering, int players) {
  return gathering.players() + players + (gathering.machines - gathering.present() - 1) <= max_players;
}

}  // namespace

bool ReplayWindow::admit(std::uint64_t counter) {
  constexpr std::uint64_t width = 64;
  if (counter > newest_) {
    seen_ = counter - newest_ < width ? seen_ << (counter - newest_) : 0;
    newest_ = counter;
  }
  const std::uint64_t age = newest_ - counter;
  if (age >= width || (seen_ >> age & 1) != 0) return false;
  seen_ |= std::uint64_t{1} << age;
  return true;
}

int Gathering::present() const {
  return machines - static_cast<int>(std::count(members.begin(), members.begin() + machines, nullptr));
}

int Gathering::players() const {
  int count = 0;
  for (const Member* member : std::span(members).first(max_players)) {
    if (member != nullptr) count += member->entry.players;
  }
  return count;
}

Directory::Directory(const Codec& codec, bool limit_loopback)
    : codec_(codec), limit_loopback_(limit_loopback), seed_(codec.crypto().make_key_pair().secret_key) {}

Key Directory::draw() {
  ++draws_;
  return codec_.derive(seed_, draws_);
}

Member* Directory::find(MemberId id) {
  const auto found = members_.find(id);
  return found != members_.end() ? &found->second : nullptr;
}

Member* Directory::find(const Key& public_key) {
  const auto found = ids_.find(public_key);
  return found != ids_.end() ? find(found->second) : nullptr;
}

Directory::Site* Directory::find_site(const Address& address) {
  if (is_loopback(address) && !limit_loopback_) return nullptr;
  const auto found = sites_.find(site_of(address));
  return found != sites_.end() ? &found->second : nullptr;
}

bool Directory::allow_entry(const Address& from, TimePoint now) {
  if (is_loopback(from) && !limit_loopback_) return true;
  if (sites_.size() < limits::remembered_sites) {
    sites_.try_emplace(site_of(from), Site{{limits::entries_per_site_second, limits::entries_per_site, now},
                                           {limits::wrong_guesses_per_second, limits::wrong_guesses, now}});
  }
  Site* site = find_site(from);
  return site != nullptr && site->entries.take(now);
}

Directory::Granted<Member*> Directory::admit(const Caller& caller, TimePoint now) {
  const Entry& entry = caller.entry;
  if (entry.wish == Wish::host) return open(caller, now);
  if (entry.wish == Wish::again) return std::unexpected(Failure::closed);
  Site* site = find_site(caller.route.remote);
  // A right code is refused too, or the refusal would tell the guesser all that it wants to know.
  if (site != nullptr && !TokenBucket(site->guesses).take(now)) return std::unexpected(Failure::over_limit);
  const auto found = gatherings_.find(entry.ticket.code);
  const bool resumes = entry.wish == Wish::resume;
  const bool known = found != gatherings_.end();
  auto place = known && resumes ? place_of_ticket(found->second, entry.ticket) : std::nullopt;
  if (!known || (resumes && !place)) {
    if (site != nullptr) site->guesses.take(now);
    return std::unexpected(resumes ? Failure::closed : Failure::unknown_code);
  }
  Gathering& gathering = found->second;
  if (entry.game != gathering.game) return std::unexpected(Failure::other_game);
  const bool completes = entry.wish == Wish::join && gathering.present() + 1 == gathering.machines;
  if (completes && !call_roll(gathering, now)) return nullptr;
  if (!resumes) place = free_place(gathering, entry.wish == Wish::watch);
  if (!place) return std::unexpected(Failure::full);
  return seat(caller, gathering, *place, now);
}

bool Directory::call_roll(Gathering& gathering, TimePoint now) {
  // Places are fixed once all are taken, so the match would wait for ever for a program that has crashed.
  const bool under_way = gathering.roll_call_at && now - *gathering.roll_call_at < 2 * limits::roll_call_silence;
  const TimePoint called_at = under_way ? *gathering.roll_call_at : now;
  bool answered = true;
  for (const Member* member : std::span(gathering.members).subspan(1, max_players - 1)) {
    if (member == nullptr || member->heard_at > called_at) continue;
    if (now - member->heard_at >= limits::roll_call_silence) {
      vacate(gathering, member->place);
    } else {
      answered = false;
    }
  }
  gathering.roll_call_at = answered ? std::nullopt : std::optional(called_at);
  return answered;
}

Directory::Granted<Member*> Directory::open(const Caller& caller, TimePoint now) {
  Site* site = find_site(caller.route.remote);
  if (size() >= limits::meetings || (site != nullptr && site->meetings >= limits::meetings_per_site))
    return std::unexpected(Failure::over_limit);
  Gathering gathering{.game = caller.entry.game,
                      .machines = caller.entry.machines,
                      .secret = draw(),
                      .opener = caller.route.remote,
                      .opened_at = now};
  if (!has_room(gathering, caller.entry.players)) return std::unexpected(Failure::full);
  while (gathering.code == 0 || gatherings_.contains(gathering.code)) {
    const Key random = draw();
    gathering.code = BitReader(random).read(code_bits);
  }
  if (site != nullptr) ++site->meetings;
  return seat(caller, gatherings_.emplace(gathering.code, gathering).first->second, 0, now);
}

Directory::Granted<Member*> Directory::seat(const Caller& caller, Gathering& gathering, std::size_t place,
                                            TimePoint now) {
  Member member(caller, now);
  if (const Member* earlier = gathering.members[place]) {
    member.entry.ticket = earlier->entry.ticket;
    member.entry.players = earlier->entry.players;
    member.forwarding = earlier->forwarding;
    vacate(gathering, place);
  } else {
    if (!is_spectator(place) && !has_room(gathering, caller.entry.players)) return std::unexpected(Failure::full);
    const Key random = draw();
    member.entry.ticket.code = gathering.code;
    std::copy_n(random.begin(), member.entry.ticket.secret.size(), member.entry.ticket.secret.begin());
  }
  while (member.id == 0 || members_.contains(member.id)) member.id = ++last_id_;
  member.gathering = &gathering;
  member.place = place;
  ids_[member.public_key] = member.id;
  gathering.members[place] = &members_.emplace(member.id, member).first->second;
  gathering.note_change(place);
  return gathering.members[place];
}

void Directory::vacate(Gathering& gathering, std::size_t place) {
  const Member* member = gathering.members[place];
  if (member == nullptr) return;
  gathering.members[place] = nullptr;
  gathering.note_change(place);
  ids_.erase(member->public_key);
  members_.erase(members_.find(member->id));
}

void Directory::leave(Member& member, TimePoint now) {
  member.left = true;
  review(*member.gathering, now);
}

void Directory::review(Gathering& gathering, TimePoint now) {
  const bool complete = gathering.complete();
  bool alive = false;
  for (const Member* member : gathering.members) {
    if (member == nullptr) continue;
    const bool spectator = is_spectator(member->place);
    const bool gone = member->left ||
                      now - member->heard_at >= (spectator || complete ? limits::long_silence : limits::short_silence);
    alive = alive || (!gone && !spectator);
    if (gone && (spectator || !complete)) vacate(gathering, member->place);
  }
  const bool expired = now - gathering.opened_at >= (complete ? limits::lifetime : limits::gathering_time);
  if (alive && !expired && gathering.members[0] != nullptr) return;
  for (std::size_t place = 0; place < place_count; ++place) vacate(gathering, place);
  if (Site* site = find_site(gathering.opener)) --site->meetings;
  gatherings_.erase(gatherings_.find(gathering.code));
}

void Directory::sweep(TimePoint now) {
  for (auto next = gatherings_.begin(); next != gatherings_.end();) review((next++)->second, now);
  std::erase_if(sites_, [now](const auto& entry) {
    const Site& site = entry.second;
    return site.meetings == 0 && site.entries.full(now) && site.guesses.full(now);
  });
}

}  // namespace tickline::rollback::meeting
