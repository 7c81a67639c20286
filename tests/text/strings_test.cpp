#include "io/text/strings.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "io/text/suggest.hpp"

namespace tickline::io {
namespace {

TEST(Strings, TrimTakesInvisibleSpacesToo) {
  EXPECT_EQ(trim("\u00a0 a b\t\u200b"), "a b");
  EXPECT_EQ(trim("  "), "");
}

TEST(Strings, NamesFoldCaseHyphensAndSpaces) {
  EXPECT_EQ(fold_name(" Move  X "), "move_x");
  EXPECT_EQ(fold_name("HÖHE-max"), "höhe_max");
}

TEST(Strings, QuotedTextCannotDriveATerminal) {
  EXPECT_EQ(quote("a\x1b[2J\n\"é\xff\u200b"), R"("a\x1b[2J\n\"é\xff\u200b")");
}

TEST(Strings, LongTextIsCutBetweenCharacters) {
  const std::string start(59, 'a');
  EXPECT_EQ(quote(start + "éé"), "\"" + start + "é...\"");
}

TEST(Suggest, FindsASlipOrAPartOfAName) {
  const std::vector<std::string> known{"listen", "admin_token", "data", "x"};
  EXPECT_EQ(closest_name("lisetn", known), "listen");
  EXPECT_EQ(closest_name("AdminToken", known), "admin_token");
  EXPECT_EQ(closest_name("token", known), "admin_token");
  EXPECT_EQ(closest_name("server.listen", known), "listen");
}

TEST(Suggest, StaysQuietWhenNothingIsClose) {
  const std::vector<std::string> known{"listen", "x"};
  for (const char* typed : {"colour", "y", ""}) EXPECT_FALSE(closest_name(typed, known)) << typed;
}

}  // namespace
}  // namespace tickline::io
