#pragma once

// Everything for writing a game. It pulls in no networking, so a game's header also builds for the browser.

#include <tickline/angle.hpp>
#include <tickline/detail/erase_game.hpp>
#include <tickline/fixed.hpp>
#include <tickline/ids.hpp>
#include <tickline/options.hpp>
#include <tickline/random.hpp>
#include <tickline/table.hpp>
#include <tickline/text.hpp>
#include <tickline/tick.hpp>
#include <tickline/vector.hpp>
