#pragma once

#include <tickline/client.hpp>
#include <tickline/game.hpp>
#include <tickline/relay.hpp>
#include <tickline/server.hpp>
