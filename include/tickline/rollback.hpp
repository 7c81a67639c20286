#pragma once

// Everything for rollback play.

#include <tickline/rollback/game_session.hpp>
#include <tickline/rollback/meeting.hpp>
#include <tickline/rollback/p2p_session.hpp>
#include <tickline/rollback/spectator_session.hpp>
#include <tickline/rollback/sync_test.hpp>
#include <tickline/rollback/udp_transport.hpp>
