// A dedicated server, with the options of `tickline serve`.

#include <tickline/server.hpp>

#include "tag.hpp"

int main(int argc, char** argv) { return tickline::serve<Tag>(argc, argv); }
