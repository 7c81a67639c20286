#pragma once

#include "replication/prediction.hpp"
#include "replication/replica.hpp"

namespace tickline {

/// The world as it should be drawn, as one run of numbers that any language can walk with the schema in hand: the
/// values of the fields outside tables, then for each table a count of rows, and each row's id, owner and values.
class View {
 public:
  /// Others are shown as of `tick`, which may lie between snapshots. `own` may be null.
  void build(const Replica& replica, double tick, const Prediction* own);

  std::span<const double> numbers() const { return numbers_; }

 private:
  void add_table(const Section& section, std::span<const Track> tracks, double tick, const Prediction* own);
  void add_row(const Section& section, std::size_t index, const Track& track, double tick);
  double* add_values(const Section& section, std::size_t index, const std::uint32_t* row);

  std::vector<double> numbers_;
  std::size_t row_count_ = 0;
  std::vector<double> later_;
  std::vector<double> change_;
};

}  // namespace tickline
