#include "session/report.hpp"

namespace tickline::rollback {

void Report::write(BitWriter& out, const Lineup& lineup) const {
  out.write(static_cast<std::uint8_t>(phase), 2);
  out.write_varint(progress);
  for (int peer = 0; peer < lineup.peer_count(); ++peer) {
    out.write(static_cast<std::uint8_t>(stay(peer).standing), 2);
    out.write_flag(stay(peer).welcome);
    write_frame(out, stay(peer).since);
    if (is_member(peer)) continue;
    for (const int player : lineup.players_of(peer)) write_frame(out, end(player));
  }
}

Report Report::read(BitReader& in, const Lineup& lineup) {
  Report report{.phase = static_cast<Phase>(in.read(2)), .progress = in.read_varint()};
  if (report.phase > Phase::running) in.fail();
  for (int peer = 0; peer < lineup.peer_count(); ++peer) {
    Stay& stay = report.stay(peer);
    stay.standing = static_cast<Standing>(in.read(2));
    stay.welcome = in.read_flag();
    stay.since = read_frame(in);
    if (stay.standing > Standing::gone) in.fail();
    if (report.is_member(peer)) continue;
    for (const int player : lineup.players_of(peer)) report.end(player) = read_frame(in);
  }
  return report;
}

}  // namespace tickline::rollback
