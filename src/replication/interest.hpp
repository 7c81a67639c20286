#pragma once

#include "replication/history.hpp"
#include "replication/spatial_grid.hpp"

namespace tickline {

/// Decides which rows each of a room's players is sent, and as whom. A tick costs one pass over the world, and then
/// for each player what lies around it.
class Interest {
 public:
  /// Both outlive it. `game` is the object that `history` records.
  Interest(const History& history, void* game, int seats);

  /// False when everyone is sent `History::living` as it is. The other members are then not for use.
  bool matters() const { return matters_; }

  /// After each `History::record`.
  void update();

  /// The same seats, with neighbours together. Serving them in this order finds their rows in the cache, however large
  /// the world is. Valid until the next call.
  std::span<const Seat> by_neighbourhood(std::span<const Seat> seats);

  /// Brings what a player sees up to date, in order of `client_slot`. False if nothing changed.
  bool refresh(Seat viewer, std::vector<RowRef>& seen);

  /// From 1 at the edge of sight, or where distance does not matter, to 4 at a viewpoint.
  float nearness(Seat viewer, const RowRef& row) const;

 private:
  static constexpr std::uint32_t end_of_list = 0xffffffff;

  struct Row {
    Point point{};
    std::uint32_t identity = 0;
    Seat owner = Seat::none;
    /// The same owner's next row.
    std::uint32_t next_owned = end_of_list;
    /// The last `refresh` that dealt with the row.
    std::uint64_t visit = 0;
  };
  struct Part {
    const Section* section = nullptr;
    std::uint16_t number = 0;
    std::span<const RowRef> living;
    /// By index. These three only for a filtered table.
    std::vector<Row> rows;
    /// By seat.
    std::vector<std::uint32_t> first_owned;
    SpatialGrid grid;
  };

  void index_rows(Part& part);
  void add_all(const Part& part, Seat viewer);
  void add_selection(Part& part, Seat viewer, std::span<const RowRef> before);
  bool still_sees(const Part& part, Seat viewer, const RowRef& row) const;
  void find_newcomers(Part& part, Seat viewer);
  void add(const Part& part, Seat viewer, std::uint32_t index, std::uint32_t client_slot);
  bool rule_allows(const Part& part, Seat viewer, std::uint32_t index) const;
  double squared_distance_from(Seat viewer, const Point& point) const;

  const History* history_;
  void* game_;
  bool matters_ = false;
  std::vector<Part> parts_;
  /// By seat.
  std::vector<std::vector<Point>> viewpoints_;
  double widest_radius_ = 0;
  std::uint64_t visit_ = 0;

  // Reused on each call.
  std::vector<SpatialGrid::Item> items_;
  std::vector<RowRef> kept_;
  std::vector<std::uint32_t> newcomers_;
  std::vector<RowRef> result_;
  std::vector<std::pair<Point, Seat>> by_place_;
  std::vector<Seat> order_;
};

}  // namespace tickline
