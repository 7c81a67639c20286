// A game that the sync test must fail.

#include <tickline/server.hpp>

namespace {

struct Forgetful {
  struct Input {};

  int level = 0;
  int experience = 0;

  static constexpr void fields(auto& self, auto& field) { field("level", self.level, tickline::Range{0, 99}); }
  void step(tickline::Tick<Input>& /*tick*/) { level = ++experience / 100; }
};

}  // namespace

int main(int argc, char** argv) { return tickline::serve<Forgetful>(argc, argv); }
