#include "cli/gap_histogram.hpp"

#include <algorithm>

namespace tickline::cli {
namespace {

constexpr Duration step = 100us;
constexpr Duration longest = 10s;

std::size_t bucket_of(Duration gap) {
  return static_cast<std::size_t>((std::clamp(gap, Duration{}, longest) + step / 2) / step);
}

}  // namespace

void GapHistogram::add(Duration gap) {
  const std::size_t bucket = bucket_of(gap);
  if (bucket >= counts_.size()) counts_.resize(bucket + 1);
  ++counts_[bucket];
  ++total_;
}

Duration GapHistogram::percentile(double share) const {
  std::uint64_t count = 0;
  for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    count += counts_[bucket];
    if (static_cast<double>(count) >= share * static_cast<double>(total_)) return step * static_cast<int>(bucket);
  }
  return {};
}

double GapHistogram::share_over(Duration length) const {
  std::uint64_t count = 0;
  for (std::size_t bucket = bucket_of(length) + 1; bucket < counts_.size(); ++bucket) count += counts_[bucket];
  return total_ == 0 ? 0 : static_cast<double>(count) / static_cast<double>(total_);
}

}  // namespace tickline::cli
