#include "wasm/page_schema.hpp"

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

}  // namespace tickline::wasm
