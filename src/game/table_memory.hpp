#pragma once

#include <tickline/detail/field.hpp>
#include <tickline/table.hpp>

namespace tickline {

/// A Table inside a game's object, reached through its binding, which outlives this.
class TableMemory {
 public:
  TableMemory(void* game, const detail::Binding& binding) : game_(static_cast<std::byte*>(game)), binding_(&binding) {}

  void* row(std::size_t index) const { return game_ + binding_->offset + index * binding_->stride; }
  detail::RowHeader& header(std::size_t index) const {
    return *reinterpret_cast<detail::RowHeader*>(game_ + binding_->header_offset + index * binding_->stride);
  }
  std::uint32_t& used() const { return *reinterpret_cast<std::uint32_t*>(game_ + binding_->used_offset); }

 private:
  std::byte* game_;
  const detail::Binding* binding_;
};

}  // namespace tickline
