#pragma once

#include <tickline/detail/field.hpp>

namespace tickline::wasm {

/// Tells the page four fields: the state, the input, a struct of the commands and a struct of the messages.
void describe_to_page(const detail::Schema& schema);

}  // namespace tickline::wasm
