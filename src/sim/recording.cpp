#include "sim/recording.hpp"

namespace tickline {

Result<Bytes> RunRecording::log() const {
  if (disk_.files.empty()) return fail("nothing_recorded", "the run confirmed no tick, so there is no log");
  if (disk_.files.size() > 1) return fail("log_too_long", "the run outgrew one log; record fewer ticks");
  return Bytes(disk_.files.begin()->second.bytes);
}

}  // namespace tickline
