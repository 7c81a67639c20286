#include "game/model.hpp"

#include "base/checksum.hpp"
#include "game/schema_codec.hpp"

namespace tickline {
namespace {

/// Small enough that a change to one field repeats few others.
constexpr std::size_t page_bits = 1024;

Result<> check_size(const Layout& layout, std::size_t max_bytes, const std::string& label) {
  const std::size_t bytes = (layout.max_whole_bits() + 7) / 8;
  if (bytes <= max_bytes) return {};
  return fail("bad_schema", label + " can take " + std::to_string(bytes) + " bytes, and the limit is " +
                                std::to_string(max_bytes) + "; make its texts or arrays shorter, or split it");
}

Result<> lay_out(const std::vector<Field>& types, std::size_t max_bytes, const std::string& what,
                 std::vector<Layout>& layouts) {
  for (const Field& type : types) {
    if (std::ranges::count(types, type.name, &Field::name) > 1) {
      return fail("bad_schema", "two " + what + "s have the type_name " + quoted_text(type.name) + "; rename one");
    }
    layouts.push_back(Layout::of(type));
    if (auto fits = check_size(layouts.back(), max_bytes, "the " + what + " " + quoted_text(type.name)); !fits) {
      return fits;
    }
  }
  return {};
}

Result<> check_bindings(std::span<const Field> fields) {
  for (const Field& field : fields) {
    if (field.binding.outside) {
      return fail("bad_schema", "the field " + quoted_text(field.name) + " is not stored in its struct; pass a " +
                                    "member of `self`, not a static, a local or what a pointer points to");
    }
    if (auto inside = check_bindings(field.children); !inside) return inside;
  }
  return {};
}

}  // namespace

Result<std::shared_ptr<const Model>> Model::build(detail::Schema schema) {
  auto model = std::make_shared<Model>();
  model->schema_ = std::move(schema);
  const detail::Schema& kept = model->schema_;
  model->encoded_ = encode_schema(kept);
  Checksum checksum;
  checksum.add(model->encoded_);
  model->hash_ = checksum.value() | 1;

  // What a client would refuse is refused here first.
  if (const auto decoded = decode_schema(model->encoded_); !decoded) return std::unexpected(decoded.error());
  for (const auto* fields : {&kept.state.children, &kept.input.children, &kept.commands, &kept.messages}) {
    if (const auto inside = check_bindings(*fields); !inside) return std::unexpected(inside.error());
  }
  model->input_ = Layout::of(kept.input);
  Result<> done = check_size(model->input_, max_input_bytes, "the Input");
  if (done) done = lay_out(kept.commands, max_command_bytes, "command", model->commands_);
  if (done) done = lay_out(kept.messages, max_message_bytes, "message", model->messages_);
  if (done) done = model->add_pages();
  for (const Field& field : kept.state.children) {
    if (!done || field.kind != Kind::table) continue;
    done = model->add_section({.name = field.name,
                               .layout = Layout::of(field),
                               .capacity = field.count,
                               .filtered = field.filtered,
                               .binding = field.binding},
                              "a row of " + quoted_text(field.name));
  }
  if (!done) return std::unexpected(done.error());
  return model;
}

Result<> Model::add_pages() {
  std::vector<Leaf> all;
  flatten(schema_.state, "", 0, all);
  for (std::span<const Leaf> rest = all; !rest.empty();) {
    std::size_t count = 1;
    for (std::size_t bits = whole_bits_of(rest[0]); count < rest.size(); ++count) {
      bits += whole_bits_of(rest[count]) + 1;
      if (bits > page_bits) break;
    }
    auto added = add_section({.layout = Layout(rest.first(count))}, "the field " + quoted_text(rest[0].path));
    if (!added) return added;
    rest = rest.subspan(count);
  }
  return {};
}

Result<> Model::add_section(Section section, const std::string& label) {
  if (section.filtered) section.layout.add_label(section.capacity - 1, 0);
  section.layout.add_label(0xffff, static_cast<std::uint32_t>(Seat::none));
  section.layout.add_label(0xff, 0);
  if (auto fits = check_size(section.layout, max_row_bits / 8, label); !fits) return fits;
  if (section.stride() > (max_state_lanes - state_lanes_) / section.capacity) {
    return fail("bad_schema", "the full state would have over 4,194,304 values; give its tables less capacity");
  }
  state_lanes_ += section.capacity * section.stride();
  section.first_slot = slot_count_;
  slot_count_ += section.capacity;
  sections_.push_back(std::move(section));
  return {};
}

std::optional<std::size_t> Model::find_table(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  if (name.empty() || found == sections_.end()) return std::nullopt;
  return static_cast<std::size_t>(found - sections_.begin());
}

}  // namespace tickline
