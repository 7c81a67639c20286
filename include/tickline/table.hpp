#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <tickline/ids.hpp>

namespace tickline {
namespace detail {

struct RowHeader {
  std::uint16_t generation = 0;
  std::uint16_t index = 0;
  Seat owner = Seat::none;
  std::uint8_t jumps = 0;
  bool alive = false;
};

struct TableAccess;

}  // namespace detail

template <class Row, std::size_t Capacity>
class Table;

/// A row of a table: the game's struct, and who and what it is.
template <class Row>
class Entity : public Row {
 public:
  constexpr Entity() = default;
  constexpr Entity(const Entity&) = default;
  /// Assigning copies the game's fields. The entity stays who it is.
  constexpr Entity& operator=(const Entity& other) {  // NOLINT(cert-oop54-cpp): as safe as Row's own.
    Row::operator=(other);
    return *this;
  }
  constexpr Entity& operator=(const Row& fields) {
    Row::operator=(fields);
    return *this;
  }

  constexpr EntityId id() const { return EntityId{std::uint32_t{header_.generation} << 16 | header_.index}; }
  constexpr Seat owner() const { return header_.owner; }
  constexpr void set_owner(Seat owner) { header_.owner = owner; }
  /// Makes clients show this tick's change as a jump, not a slide.
  constexpr void teleport() { ++header_.jumps; }

 private:
  template <class, std::size_t>
  friend class Table;
  friend detail::TableAccess;

  detail::RowHeader header_;
};

/// Up to `Capacity` entities. Rows never move, so spawning and despawning are safe inside a loop over the table.
template <class Row, std::size_t Capacity>
class Table {
  static_assert(Capacity >= 1 && Capacity <= 65535, "tickline: a Table holds from 1 to 65,535 rows");

  template <class Owner, class Value>
  class Iterator {
   public:
    // NOLINTBEGIN(readability-identifier-naming): the standard library's names.
    using value_type = Entity<Row>;
    using difference_type = std::ptrdiff_t;
    // NOLINTEND(readability-identifier-naming)

    constexpr Iterator() = default;
    explicit constexpr Iterator(Owner& table) : table_(&table) { skip_dead(); }
    constexpr Value& operator*() const { return table_->rows_[index_]; }
    constexpr Value* operator->() const { return &**this; }
    constexpr Iterator& operator++() {
      ++index_;
      skip_dead();
      return *this;
    }
    constexpr Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    constexpr bool operator==(const Iterator&) const = default;
    constexpr bool operator==(std::default_sentinel_t /*end*/) const { return index_ >= table_->used_; }

   private:
    constexpr void skip_dead() {
      while (index_ < table_->used_ && !table_->rows_[index_].header_.alive) ++index_;
    }

    Owner* table_ = nullptr;
    std::size_t index_ = 0;
  };

 public:
  static constexpr std::size_t capacity = Capacity;

  constexpr Table() = default;
  constexpr Table(const Table&) = default;
  constexpr Table& operator=(const Table& other) {  // NOLINT(cert-oop54-cpp): each row is assigned to itself.
    for (std::size_t i = 0; i < Capacity; ++i) {
      rows_[i] = other.rows_[i];
      rows_[i].header_ = other.rows_[i].header_;
    }
    used_ = other.used_;
    return *this;
  }

  /// A new entity with its fields at their defaults, or null when the table is full.
  constexpr Entity<Row>* spawn(Seat owner = Seat::none) {
    std::uint32_t index = 0;
    while (index < used_ && rows_[index].header_.alive) ++index;
    if (index == Capacity) return nullptr;
    if (index == used_) ++used_;
    Entity<Row>& row = rows_[index];
    row = Row{};
    row.header_ = {.generation = static_cast<std::uint16_t>(row.header_.generation % 0xffff + 1),
                   .index = static_cast<std::uint16_t>(index),
                   .owner = owner,
                   .alive = true};
    return &row;
  }

  /// Does nothing if the entity is already gone.
  constexpr void despawn(EntityId id) {
    if (Entity<Row>* row = find(id)) row->header_.alive = false;
  }
  constexpr void despawn_owned_by(Seat owner) {
    for (Entity<Row>& row : *this) row.header_.alive = row.owner() != owner;
  }

  constexpr void clear() {
    for (Entity<Row>& row : *this) row.header_.alive = false;
  }

  /// Null if the entity is gone.
  constexpr Entity<Row>* find(EntityId id) { return find_in(*this, id); }
  constexpr const Entity<Row>* find(EntityId id) const { return find_in(*this, id); }
  /// The first entity that the seat owns, or null.
  constexpr Entity<Row>* owned_by(Seat owner) { return owned_in(*this, owner); }
  constexpr const Entity<Row>* owned_by(Seat owner) const { return owned_in(*this, owner); }

  constexpr std::size_t size() const { return static_cast<std::size_t>(std::ranges::distance(begin(), end())); }
  constexpr auto begin() { return Iterator<Table, Entity<Row>>(*this); }
  constexpr auto begin() const { return Iterator<const Table, const Entity<Row>>(*this); }
  constexpr std::default_sentinel_t end() const { return {}; }

 private:
  friend detail::TableAccess;

  static constexpr auto* find_in(auto& self, EntityId id) {
    const std::size_t index = static_cast<std::uint32_t>(id) & 0xffff;
    const bool found = index < self.used_ && self.rows_[index].header_.alive && self.rows_[index].id() == id;
    return found ? &self.rows_[index] : nullptr;
  }
  static constexpr auto owned_in(auto& self, Seat owner) -> decltype(&*self.begin()) {
    for (auto& row : self) {
      if (row.owner() == owner) return &row;
    }
    return nullptr;
  }

  std::array<Entity<Row>, Capacity> rows_{};
  /// No row from here on has ever been alive.
  std::uint32_t used_ = 0;
};

}  // namespace tickline
