#pragma once

#include <memory>
#include <optional>
#include <tickline/error.hpp>

#include "game/layout.hpp"

namespace tickline {

/// Rows that share a layout: a table, or a page of the fields outside tables, which is one row that never dies.
/// A row is its fields' lanes, then its index if the table is filtered, its owner, its count of teleports and its
/// identity.
struct Section {
  /// Empty for a page.
  std::string name;
  /// All lanes but the identity.
  Layout layout;
  std::uint32_t capacity = 1;
  /// Slots number the rows of all sections in turn.
  std::uint32_t first_slot = 0;
  /// Each client has its own selection of the rows, which it holds in the table's lowest slots. So what it is sent
  /// does not grow with the table.
  bool filtered = false;
  detail::Binding binding;

  bool is_table() const { return !name.empty(); }
  std::size_t stride() const { return layout.size() + 1; }
  std::size_t index_lane() const { return layout.size() - 3; }
  std::size_t owner_lane() const { return layout.size() - 2; }
  std::size_t jumps_lane() const { return layout.size() - 1; }
  std::size_t identity_lane() const { return layout.size(); }
  bool alive(const std::uint32_t* row) const { return (row[identity_lane()] & 1) != 0; }
  /// The index in the server's table of a row that a client holds at `position`.
  std::uint32_t index_of(const std::uint32_t* row, std::size_t position) const {
    return filtered ? row[index_lane()] : static_cast<std::uint32_t>(position);
  }
};

constexpr std::uint32_t make_identity(std::uint32_t generation, bool alive) {
  return generation << 1 | (alive ? 1 : 0);
}
constexpr std::uint32_t generation_of(std::uint32_t identity) { return identity >> 1; }
constexpr std::uint32_t entity_id(std::uint32_t identity, std::uint32_t index) {
  return generation_of(identity) << 16 | index;
}

/// A schema, laid out for use.
class Model {
 public:
  /// So that any row fits in one datagram.
  static constexpr std::size_t max_row_bits = 7000;
  static constexpr std::size_t max_input_bytes = 256;
  static constexpr std::size_t max_command_bytes = 4096;
  static constexpr std::size_t max_message_bytes = 16000;
  static constexpr std::size_t max_state_lanes = 1 << 22;

  /// Fails on a schema that is past a limit.
  static Result<std::shared_ptr<const Model>> build(detail::Schema schema);

  const detail::Schema& schema() const { return schema_; }
  Bytes encoded_schema() const { return encoded_; }
  /// Never 0.
  std::uint64_t schema_hash() const { return hash_; }

  /// Pages first, then tables.
  std::span<const Section> sections() const { return sections_; }
  std::uint32_t slot_count() const { return slot_count_; }
  std::optional<std::size_t> find_table(std::string_view name) const;

  const Layout& input() const { return input_; }
  std::span<const Layout> commands() const { return commands_; }
  std::span<const Layout> messages() const { return messages_; }

 private:
  Result<> add_pages();
  Result<> add_section(Section section, const std::string& label);

  detail::Schema schema_;
  Buffer encoded_;
  std::uint64_t hash_ = 0;
  std::vector<Section> sections_;
  std::uint32_t slot_count_ = 0;
  std::size_t state_lanes_ = 0;
  Layout input_;
  std::vector<Layout> commands_;
  std::vector<Layout> messages_;
};

}  // namespace tickline
