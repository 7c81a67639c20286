#pragma once

#include "host/socket_dialer.hpp"
#include "io/crypto/secret_files.hpp"

// What the configs of both kinds of client have in common.

namespace tickline {

Result<Destination> destination_of(const auto& config) {
  const auto url = io::parse_url(config.url);
  if (!url) return std::unexpected(url.error());
  if (config.ca_file.empty()) return Destination{*url, config.transport};
  const auto authorities = io::Trust::by_chain(config.ca_file);
  if (!authorities) return std::unexpected(authorities.error());
  return Destination{*url, config.transport, *authorities};
}

struct PlayerKey {
  SecretKey secret{};
  /// Keeps other programs from using a stored key at the same time.
  std::optional<io::KeyLease> lease;
};

Result<PlayerKey> key_of(const auto& config) {
  if (config.secret_key) return PlayerKey{*config.secret_key};
  auto lease = io::KeyLease::acquire(config.key_folder.empty() ? io::KeyLease::default_folder()
                                                               : std::filesystem::path(config.key_folder));
  if (!lease) return std::unexpected(lease.error());
  const SecretKey secret = lease->key();
  return PlayerKey{secret, *std::move(lease)};
}

}  // namespace tickline
