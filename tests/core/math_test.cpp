#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <set>
#include <tickline/game.hpp>

#include "base/bytes.hpp"

namespace tickline {
namespace {

constexpr double last_place = 1.0 / 65536;

double radians_of(Angle angle) { return static_cast<std::int32_t>(angle.raw()) * std::numbers::pi / 0x1p31; }

TEST(Fixed, RoundsToNearestAndMirrorsAroundZero) {
  Random random(1);
  for (int i = 0; i < 20000; ++i) {
    const Fixed a = random.number(-3000, 3000);
    const Fixed b = random.number(0.01, 3000);
    ASSERT_NEAR((a * b).to_double(), a.to_double() * b.to_double(), last_place / 2 + 1e-9);
    ASSERT_NEAR((a / b).to_double(), a.to_double() / b.to_double(), last_place / 2 + 1e-9);
    ASSERT_NEAR(sqrt(b).to_double(), std::sqrt(b.to_double()), last_place / 2 + 1e-9);
    ASSERT_EQ(-a * b, -(a * b));
    ASSERT_EQ(a / -b, -(a / b));
  }
}

TEST(Fixed, SaturatesInsteadOfOverflowing) {
  const Fixed most = Fixed::from_raw(std::numeric_limits<std::int64_t>::max());
  EXPECT_EQ(most + most, most);
  EXPECT_EQ(most * -most, -most);
  EXPECT_EQ(Fixed{-1} / 0, -most);
  EXPECT_EQ(Fixed{0} / 0, 0);
  EXPECT_EQ(-Fixed::from_raw(std::numeric_limits<std::int64_t>::min()), most);
  EXPECT_EQ(sqrt(Fixed{-4}), 0);
  EXPECT_GT(length(Vec3{most, most, most}), most / 2);
  EXPECT_EQ(Fixed::from_double(std::nan("")), 0);
  EXPECT_GT(Fixed::from_double(INFINITY), Fixed{1e14});
  EXPECT_EQ(floor(Fixed{-1.25}), -2);
  EXPECT_EQ(round(Fixed{-1.5}), -2);
}

TEST(Angle, TrigonometryIsGoodToTheLastPlace) {
  Random random(2);
  for (int i = 0; i < 20000; ++i) {
    const Angle angle = random.angle();
    ASSERT_NEAR(sin(angle).to_double(), std::sin(radians_of(angle)), last_place);
    ASSERT_NEAR(cos(angle).to_double(), std::cos(radians_of(angle)), last_place);
    const Vec2 point{random.number(-500, 500), random.number(-500, 500)};
    ASSERT_NEAR(radians_of(atan2(point.y, point.x)), std::atan2(point.y.to_double(), point.x.to_double()), 1e-6);
  }
}

TEST(Angle, IsExactAtQuarterTurns) {
  EXPECT_EQ(direction(Angle::from_degrees(90)), (Vec2{0, 1}));
  EXPECT_EQ(direction(Angle::from_turns(-0.5)), (Vec2{-1, 0}));
  EXPECT_EQ(atan2(-3, 0), Angle::from_degrees(270));
  EXPECT_EQ(atan2(0, 0), Angle{});
  EXPECT_NEAR(Angle::from_radians(-2).radians().to_double(), -2, last_place);
}

TEST(Vectors, NormalizeAndRotate) {
  EXPECT_EQ(length(Vec2{3, -4}), 5);
  EXPECT_EQ(normalized(Vec3{}), Vec3{});
  const Quat quarter = Quat::around({0, 1, 0}, Angle::from_degrees(90));
  EXPECT_LT(length(quarter * Vec3{0, 0, 1} - Vec3{1, 0, 0}), Fixed{0.0001});
  EXPECT_LT(length(quarter * quarter * Vec3{0, 0, 1} - Vec3{0, 0, -1}), Fixed{0.0002});
}

TEST(Random, MatchesSplitMix64AndCoversItsRange) {
  EXPECT_EQ(Random(0).next(), 0xe220a8397b1dcdafULL);
  Random random(3);
  std::set<int> seen;
  for (int i = 0; i < 500; ++i) seen.insert(random.integer(-2, 2));
  EXPECT_EQ(seen, (std::set{-2, -1, 0, 1, 2}));
  EXPECT_EQ(random.integer(5, 1), 5);
  EXPECT_FALSE(random.chance(0));
  EXPECT_TRUE(random.chance(1));
}

TEST(Text, KeepsWholeCharacters) {
  EXPECT_EQ(Text<5>("ab🙂").view(), "ab");
  EXPECT_EQ(Text<6>(std::string("ab🙂")).view(), "ab🙂");
  EXPECT_EQ(Text<8>("a\xed\xa0\x80z").view(), "a");
  EXPECT_EQ(Text<8>("a\xc0\x80z").view(), "a");
  EXPECT_EQ(quoted_text("a\n\"\x1b[2J\xff"), R"("a\x0a\"\x1b[2J\xff")");
}

struct Coin {
  int value = 1;
};

TEST(Table, GivesAReusedSlotANewId) {
  Table<Coin, 2> coins;
  const EntityId first = coins.spawn()->id();
  coins.spawn(Seat{3})->value = 9;
  EXPECT_EQ(coins.spawn(), nullptr);
  coins.despawn(first);
  EXPECT_NE(coins.spawn()->id(), first);
  EXPECT_EQ(coins.find(first), nullptr);
  coins.despawn(first);
  EXPECT_EQ(coins.size(), 2U);
  EXPECT_EQ(coins.owned_by(Seat{3})->value, 9);
  coins.despawn_owned_by(Seat{3});
  EXPECT_EQ(coins.spawn()->value, 1);
}

TEST(Table, AssigningAnEntityCopiesOnlyItsFieldsAndAssigningATableEverything) {
  Table<Coin, 3> coins;
  auto& original = *coins.spawn(Seat{1}) = Coin{7};
  auto& clone = *coins.spawn(Seat{2}) = original;
  EXPECT_EQ(clone.value, 7);
  EXPECT_EQ(clone.owner(), Seat{2});
  EXPECT_EQ(coins.find(clone.id()), &clone);

  Table<Coin, 3> saved;
  saved = coins;
  coins.clear();
  EXPECT_EQ(coins.size(), 0U);
  EXPECT_EQ(saved.owned_by(Seat{2})->id(), clone.id());
}

TEST(Table, NoIdIsNoneWhenTheGenerationWraps) {
  Table<Coin, 1> coins;
  for (int i = 0; i < 70000; ++i) {
    const EntityId id = coins.spawn()->id();
    ASSERT_NE(id, EntityId::none);
    coins.despawn(id);
  }
}

}  // namespace
}  // namespace tickline
