#pragma once

#include <tickline/game.hpp>

namespace tickline::testing {

struct Account {
  int x = 0;
  /// Orders are numbered from 0, and one that is not the next is a fault.
  int orders = 0;
  int faults = 0;
  int last_receipt = 0;
  int failed_sends = 0;
  int rejoins = 0;
  /// Of how far the others had moved on from where this player saw them.
  int lag_sum = 0;

  static constexpr void fields(auto& self, auto& field) {
    field("x", self.x, Range{-100000, 100000}, interpolated);
    field("orders", self.orders, Range{0, 1000000});
    field("faults", self.faults, Range{0, 1000000});
    field("last_receipt", self.last_receipt, Range{0, 1000000});
    field("failed_sends", self.failed_sends, Range{0, 1000000});
    field("rejoins", self.rejoins, Range{0, 1000000});
    field("lag_sum", self.lag_sum, Range{0, 1000000});
  }
};

struct Spark {
  Text<8> name;
  static constexpr void fields(auto& self, auto& field) { field("name", self.name); }
};

struct Order {
  static constexpr auto type_name = "order";
  int number = 0;
  int receipts = 1;

  static constexpr void fields(auto& self, auto& field) {
    field("number", self.number, Range{-1, 1000000});
    field("receipts", self.receipts, Range{0, 1000});
  }
};

/// Each names the one before it in the session, so that a client can tell one that is lost, doubled or of another past.
struct Receipt {
  static constexpr auto type_name = "receipt";
  int before = 0;
  int value = 0;

  static constexpr void fields(auto& self, auto& field) {
    field("before", self.before, Range{0, 1000000});
    field("value", self.value, Range{0, 1000000});
  }
};

/// A game whose state depends on all that a step can observe.
struct Tally {
  static constexpr auto type_name = "tally";
  static constexpr auto version = "1.0";
  static constexpr int max_players = 8;
  static constexpr int tick_rate = 30;

  struct Input {
    int move = 0;
    /// Looks at the others through lag compensation.
    bool aim = false;

    static constexpr void fields(auto& self, auto& field) {
      field("move", self.move, Range{-9, 9});
      field("aim", self.aim);
    }
  };
  using TallyTick = Tick<Input, Commands<Order>, Messages<Receipt>>;

  Table<Account, 8> accounts;
  Table<Spark, 4> sparks;
  int steps = 0;
  int joins = 0;
  int leaves = 0;
  int digest = 0;

  static constexpr void fields(auto& self, auto& field) {
    field("accounts", self.accounts);
    field("sparks", self.sparks);
    field("steps", self.steps, Range{0, 1000000});
    field("joins", self.joins, Range{0, 1000000});
    field("leaves", self.leaves, Range{0, 1000000});
    field("digest", self.digest, Range{0, 1000000});
  }

  /// No field, so a game that sets it is not deterministic.
  int whim = 0;

  static bool validate(const Order& order) { return order.number >= 0; }

  void mix(std::uint64_t value) {
    digest = static_cast<int>(Random(value * 1000003 + static_cast<std::uint64_t>(digest)).next() % 1000000);
  }

  void send_receipt(TallyTick& tick, Entity<Account>& account) {
    mix(1);
    if (tick.send(account.owner(), Receipt{account.last_receipt, digest})) {
      account.last_receipt = digest;
    } else {
      ++account.failed_sends;
    }
  }

  void seat_players(TallyTick& tick) {
    for (const Seat seat : tick.leaves()) {
      ++leaves;
      mix(tick.key(seat)[0]);
      accounts.despawn_owned_by(seat);
    }
    for (const Seat seat : tick.joins()) {
      ++joins;
      mix(tick.key(seat)[0]);
      accounts.spawn(seat);
    }
    for (const Seat seat : tick.rejoins()) {
      ++accounts.owned_by(seat)->rejoins;
      accounts.owned_by(seat)->last_receipt = 0;
    }
  }

  void aim(const TallyTick& tick, Entity<Account>& account) {
    for (const auto& other : accounts) {
      if (const auto* seen = tick.as_seen_by(account.owner(), other))
        account.lag_sum = (account.lag_sum + std::abs(other.x - seen->x)) % 1000000;
    }
  }

  void step(TallyTick& tick) {
    ++steps;
    mix(tick.random().next() + static_cast<std::uint64_t>(tick.number() + whim));
    seat_players(tick);
    for (const auto command : tick.commands()) {
      const Order order = command.get<Order>().value_or(Order{});
      Entity<Account>& account = *accounts.owned_by(command.seat());
      if (order.number != account.orders) ++account.faults;
      account.orders = order.number + 1;
      for (int i = 0; i < order.receipts; ++i) send_receipt(tick, account);
    }
    for (auto& account : accounts) {
      const Input input = tick.input(account.owner());
      account.x += input.move;
      mix(tick.connected(account.owner()) ? 1 : 0);
      if (input.aim) aim(tick, account);
      if (steps % 8 == 0) send_receipt(tick, account);
    }
    if (steps % 5 != 0) return;
    auto* spark = sparks.spawn();
    if (spark != nullptr) spark->name = "spark";
    if (spark != nullptr) mix(std::to_underlying(spark->id()));
    if (spark == nullptr) sparks.clear();
  }
};

}  // namespace tickline::testing
