#include "io/inputs/inputs_file.hpp"

#include <gmock/gmock.h>

#include <tickline/game.hpp>

#include "game/instance.hpp"
#include "host/outcome.hpp"
#include "io/scratch_folder.hpp"

namespace tickline::cli {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

enum class Gear : std::uint8_t { park, drive, reverse };

struct Race {
  static constexpr auto type_name = "race";
  struct Input {
    int move_x = 0;
    bool horn = false;
    std::array<Gear, 2> gears{};
    Vec2 look;
    Angle aim;

    static constexpr void fields(auto& self, auto& field) {
      field("move_x", self.move_x, Range{-127, 127});
      field("horn", self.horn);
      field("gears", self.gears, Names{"park", "drive", "reverse"});
      field("look", self.look, Range{-1, 1}, Precision{0.25});
      field("aim", self.aim);
    }
  };
  struct Car {
    int lap = 0;
    static constexpr void fields(auto& self, auto& field) { field("lap", self.lap, Range{0, 9}); }
  };
  Table<Car, 2> cars;
  static constexpr void fields(auto& self, auto& field) { field("cars", self.cars); }
  void step(Tick<Input>& /*tick*/) {}
};

Result<InputsFile::Fitted> read(std::string_view text) {
  const io::ScratchFolder folder;
  folder.write("in.csv", text);
  const auto file = InputsFile::read(folder.path() / "in.csv");
  if (!file) return std::unexpected(file.error());
  return file->fit_to(*Game::from(detail::game_type<Race>()).value().model);
}

TEST(InputsFile, SortsRowsAndHoldsValuesAcrossGaps) {
  const auto fitted = read("tick,player,move_x\n1,ann,3\n-1,10,7\n-2,Ann,1\n2,2,9\n0,2.0,8\n").value();
  EXPECT_THAT(fitted.inputs.players,
              ElementsAre(ElementsAre(0, 0, 8, 8, 9), ElementsAre(0, 7, 7, 7, 7), ElementsAre(1, 1, 1, 3, 3)));
  EXPECT_EQ(fitted.notice, "");
}

TEST(InputsFile, ReadsEachKindOfField) {
  const auto fitted = read("Tick;Player;Aim;Look.Y;Gears[1];Horn;Move X\n0;0;1,5;-0,25;Reverse;TRUE;-127\n").value();
  EXPECT_THAT(fitted.inputs.columns, ElementsAre("move_x", "horn", "gears[1]", "look.y", "aim"));
  EXPECT_THAT(fitted.inputs.players, ElementsAre(ElementsAre(-127, 1, 2, -0.25, 1.5)));
}

TEST(InputsFile, SkipsColumnsThatTheGameLacksWhateverTheyHold) {
  const auto fitted = read("tick,player,fire,move_x,note\n0,0,NaN,5,\"a, b\"\n").value();
  EXPECT_THAT(fitted.inputs.players, ElementsAre(ElementsAre(5)));
  EXPECT_THAT(fitted.notice, HasSubstr("skipping \"fire\", \"note\""));
}

TEST(InputsFile, RefusesWithTheLineAndTheCause) {
  struct Case {
    const char* text;
    const char* line;
    const char* cause;
  };
  for (const auto& [text, line, cause] : std::initializer_list<Case>{
           {"tick,move_x\n0,0\n", "in.csv:1:", "player"},
           {"tick,player,move_x\n", "in.csv:1:", "no rows"},
           {"tick,player,fire\n0,0,1\n", "in.csv:1:", "its inputs are \"move_x\""},
           {"tick,player,move_x\n0,0,1\n1,0,1\n0,0,2\n", "in.csv:4:", "already has a row for tick 0"},
           {"tick,player,move_x\n0,,1\n", "in.csv:2:", "player is empty"},
           {"tick,player,move_x\n0.5,0,1\n", "in.csv:2:", "whole"},
           {"tick,player,move_x\n0,0,1\n1,0,128\n", "in.csv:3:", "-127 to 127"},
           {"tick,player,move_x\n0,0,0.5\n", "in.csv:2:", "whole number"},
           {"tick,player,move_x\n0,0,NaN\n", "in.csv:2:", "move_x"},
           {"tick,player,horn\n0,0,2\n", "in.csv:2:", "false or true"},
           {"tick,player,aim\n0,0,90\n", "in.csv:2:", "radians"},
           {"tick,player,gears[0]\n0,0,fly\n", "in.csv:2:", R"("park", "drive")"},
           {"tick,player,move_x\n-9000000000000000000,0,1\n9000000000000000000,0,1\n", "in.csv:3:", "too far"},
       }) {
    EXPECT_THAT(outcome_of(read(text)), AllOf(HasSubstr(line), HasSubstr(cause))) << text;
  }
}

}  // namespace
}  // namespace tickline::cli
