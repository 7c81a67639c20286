#pragma once

#include "io/quic/guest_protocol.hpp"

namespace tickline {

/// Lets peers find each other on the server's UDP port. If it is not `enabled`, it tells them so.
std::shared_ptr<io::GuestProtocol> make_meeting_service(bool enabled, bool limit_loopback);

}  // namespace tickline
