#pragma once

#include <cstddef>

#include "base/time.hpp"

/// The fixed bounds of the server and the client. Those that can be set are in `WebServerConfig`.
namespace tickline::io::limits {

constexpr std::size_t kilobyte = 1024;
constexpr std::size_t megabyte = 1024 * kilobyte;

// HTTP
constexpr std::size_t header_bytes = 16 * kilobyte;
constexpr std::size_t header_count = 100;
constexpr std::size_t body_bytes = 64 * kilobyte;
constexpr Duration keep_alive = 30s;
/// Accepting rests this long when the process is out of file descriptors.
constexpr Duration accept_pause = 100ms;
/// A response must be read within `keep_alive`, plus a second for each this many bytes.
constexpr std::size_t slowest_download = 16 * kilobyte;
/// Over all connections. Past it, responses of more than `body_bytes` become 503.
constexpr std::size_t unsent_response_bytes = 128 * megabyte;
/// A streamed body is held this much at a time, and each piece must be read within `keep_alive`.
constexpr std::size_t stream_piece_bytes = 64 * kilobyte;
/// One poll stops taking up HTTP work after either of these.
constexpr int http_steps_per_poll = 128;
constexpr Duration http_time_per_poll = 2ms;

// WebSocket
/// What may wait to be sent on one connection, pongs included.
constexpr std::size_t queued_bytes = 8 * megabyte;
/// What the kernel may hold unsent. Kept small, so that a slow reader shows in our own queue early.
constexpr int kernel_unsent_bytes = 16 * kilobyte;
/// Control frames and the headers of extra fragments deliver no packet, so the core's rate limit can't see them.
constexpr std::size_t overhead_burst_bytes = 64 * kilobyte;
constexpr std::size_t overhead_bytes_per_second = 8 * kilobyte;
/// One poll reads this much from a connection, and `short_read_bytes` once it has read `poll_read_bytes` in all.
constexpr std::size_t read_bytes = 16 * kilobyte;
constexpr std::size_t short_read_bytes = 512;
constexpr std::size_t poll_read_bytes = 256 * kilobyte;
/// Bytes never count as older than this when they are read.
constexpr Duration max_arrival_age = 50ms;
/// The most that one send call is given.
constexpr std::size_t write_bytes = megabyte;
/// A buffer that has grown past this is freed once it is empty.
constexpr std::size_t kept_buffer_bytes = 64 * kilobyte;

// TLS
/// A read can complete one record that earlier reads began, so its space must be this much larger than it.
constexpr std::size_t cipher_record_bytes = 18 * kilobyte;
/// Output is encrypted this much at a time, as the network takes it.
constexpr std::size_t seal_bytes = 64 * kilobyte;

// Closing
constexpr Duration linger = 2s;
/// The input thrown away from one closing socket in one poll.
constexpr std::size_t discard_bytes = 64 * kilobyte;
/// For each of HTTP, WebSocket and a client loop. A socket past this is closed after one try.
constexpr std::size_t lingering_sockets = 256;

// The client
constexpr std::size_t client_message_bytes = megabyte;
constexpr std::size_t client_queued_bytes = megabyte;
/// What one poll reads from one connection.
constexpr std::size_t client_read_bytes = 64 * kilobyte;
/// From the start to the end of the upgrade.
constexpr Duration connect_timeout = 10s;
/// For one address, when there is another to try.
constexpr Duration address_timeout = 2s;

}  // namespace tickline::io::limits
