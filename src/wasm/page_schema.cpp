#include "wasm/page_schema.hpp"

#include "replication/input_ring.hpp"
#include "wasm/imports.hpp"

namespace tickline::wasm {
namespace {

void describe(const detail::Field& field) {
  page::begin_field(field.name.data(), field.name.size(), static_cast<int>(field.kind),
                    static_cast<double>(field.min) * field.step, static_cast<double>(field.max) * field.step,
                    field.step, field.count);
  for (const std::string& name : field.names) page::add_enum_name(name.data(), name.size());
  for (const detail::Field& child : field.children) describe(child);
  page::end_field();
}

}  // namespace

void describe_to_page(const detail::Schema& schema) {
  describe(schema.state);
  describe(schema.input);
  describe({.children = schema.commands});
  describe({.children = schema.messages});
}

PageInput::PageInput(const Layout& layout, const detail::GameType* game)
    : layout_(&layout), taken_(layout.usual_lanes()), values_(taken_.size()) {
  if (game != nullptr) game->write_default_input(layout, taken_.data());
  layout.dequantize(taken_.data(), values_.data());
}

const Lanes& PageInput::take() {
  layout_->quantize(values_.data(), taken_.data());
  held_ = taken_;
  clear_presses(*layout_, held_);
  layout_->dequantize(held_.data(), values_.data());
  return taken_;
}

}  // namespace tickline::wasm
