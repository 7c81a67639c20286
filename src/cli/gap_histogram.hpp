#pragma once

#include <cstdint>
#include <vector>

#include "base/time.hpp"

namespace tickline::cli {

/// Counts the gaps between updates, to a tenth of a millisecond. Those over ten seconds count as ten.
class GapHistogram {
 public:
  void add(Duration gap);

  /// The least length that this share of the gaps does not pass. These two are 0 when there are none.
  Duration percentile(double share) const;
  double share_over(Duration length) const;

 private:
  std::vector<std::uint64_t> counts_;
  std::uint64_t total_ = 0;
};

}  // namespace tickline::cli
