#pragma once

#include "replication/blend.hpp"
#include "replication/prediction.hpp"
#include "replication/replica.hpp"

namespace tickline {

/// The world as it should be drawn, as one run of numbers that any language can walk with the schema in hand: the
/// values of the fields outside tables, then for each table a count of rows, and each row's id, owner and values.
/// A table's rows are in order of their index.
class View {
 public:
  /// Others are shown as of `tick`, which may lie between snapshots. `own` may be null.
  void build(const Replica& replica, double tick, const Prediction* own);

  std::span<const double> numbers() const { return numbers_; }

 private:
  /// What a track shows.
  struct Shown {
    std::uint32_t index = 0;
    TickNumber known_until = 0;
    const std::uint32_t* row = nullptr;
    const std::uint32_t* later = nullptr;
    double share = 0;
  };

  static Shown shown_by(const Track& track, double tick);
  void add_table(const Section& section, std::span<const Track> tracks, double tick, const Prediction* own);
  double* add_values(const Section& section);

  std::vector<double> numbers_;
  std::vector<Shown> shown_;
  RowBlender blender_;
};

}  // namespace tickline
