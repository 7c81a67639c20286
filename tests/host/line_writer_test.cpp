#include "host/line_writer.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <array>

namespace tickline {
namespace {

TEST(LineWriter, DropsAndCountsWhatAFullPipeWontTake) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  constexpr std::size_t lines = 20000;
  const std::string line(99, 'x');
  {
    LineWriter writer(ends[1]);
    for (std::size_t i = 0; i < lines; ++i) writer.write(line);
  }

  // Neither the writes nor the destructor waited for this reader. Each line either comes or is counted.
  std::size_t received = 0;
  std::size_t dropped = 0;
  for (std::string text; received + dropped < lines;) {
    char letter = 0;
    ASSERT_EQ(read(ends[0], &letter, 1), 1);
    text += letter;
    if (letter != '\n') continue;
    if (text == line + "\n") {
      ++received;
    } else {
      dropped += std::stoul(text);
    }
    text.clear();
  }
  EXPECT_EQ(received + dropped, lines);
  EXPECT_GT(received, 0);
  EXPECT_GT(dropped, 0);
  for (const int end : ends) close(end);
}

}  // namespace
}  // namespace tickline
