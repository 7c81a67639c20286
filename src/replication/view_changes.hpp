#pragma once

#include "game/model.hpp"

namespace tickline {

/// The entities that came and went between one view and the next.
class ViewChanges {
 public:
  /// `view` is laid out as `View` says. Entities of different generations are different, whatever their ids.
  void update(const Model& model, std::span<const double> view, std::uint32_t generation);

  /// In order of their index. Empty before the first `update`, and for a section that does not exist.
  std::span<const EntityId> entered(std::size_t section) const;
  std::span<const EntityId> left(std::size_t section) const;

 private:
  struct Ids {
    std::vector<EntityId> shown;
    std::vector<EntityId> entered;
    std::vector<EntityId> left;
  };

  std::vector<Ids> sections_;
  std::uint32_t generation_ = 0;
  std::vector<EntityId> before_;
};

}  // namespace tickline
