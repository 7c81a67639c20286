#pragma once

#include <cstddef>
#include <cstdint>

// What the SDK gives the module; web/sdk/abi.ts is the other side. None of these throws or calls back in, and a
// pointer is valid only during the call.

#ifdef __wasm__
#define TICKLINE_IMPORT(name) __attribute__((import_module("tickline"), import_name(#name))) name
#else
#define TICKLINE_IMPORT(name) name
#endif

namespace tickline::wasm::page {

/// These three are a `Dialer`.
void TICKLINE_IMPORT(start_channel)(int channel);
void TICKLINE_IMPORT(stop_channel)(int channel);
void TICKLINE_IMPORT(send_packet)(int channel, bool reliable, const std::uint8_t* packet, std::size_t size);

void TICKLINE_IMPORT(write_public_key)(std::uint8_t* key);
void TICKLINE_IMPORT(sign)(const std::uint8_t* message, std::size_t size, std::uint8_t* signature);

/// Moves the values of `avatar` in place, or returns false.
bool TICKLINE_IMPORT(predict)(double id, double* avatar, const double* input, double seconds);

/// Between these two come the field's enum names and its children.
void TICKLINE_IMPORT(begin_field)(const char* name, std::size_t size, int kind, double min, double max, double step,
                                  std::uint32_t count);
void TICKLINE_IMPORT(end_field)();
void TICKLINE_IMPORT(add_enum_name)(const char* name, std::size_t size);

void TICKLINE_IMPORT(on_status)(int status);
void TICKLINE_IMPORT(on_joined)(const char* room, std::size_t size, int seat, int tick_rate, bool resumed);
void TICKLINE_IMPORT(on_message)(std::size_t type, const double* values);
/// The connection's error has changed. An empty code means that all is well.
void TICKLINE_IMPORT(on_error)(const char* code, std::size_t code_size, const char* message, std::size_t size);
/// Why the running call fails.
void TICKLINE_IMPORT(on_failure)(const char* code, std::size_t code_size, const char* message, std::size_t size);

}  // namespace tickline::wasm::page
