#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <tickline/error.hpp>
#include <tickline/ids.hpp>

// A secret file has two lines: its kind and format version, then the secret. It is made whole or not at all, with mode
// 0600; a folder made for it has mode 0700. A damaged file, or one from a newer version, is an error and is left alone.

namespace tickline::io {

/// The token in `<data_folder>/admin-token`, made on first use.
Result<std::string> load_or_create_admin_token(const std::filesystem::path& data_folder);

/// A player's key, held for as long as this object lives. A player so keeps an identity from run to run, and two
/// copies of a game on one machine are two players.
class KeyLease {
 public:
  static constexpr int max_keys = 1024;

  /// Takes the first of `player-1.key`, `player-2.key`, ... that no other lease holds, making it if needed.
  static Result<KeyLease> acquire(const std::filesystem::path& folder);

  /// `$XDG_DATA_HOME/tickline/keys`, or else `~/.local/share/tickline/keys`. Empty if the user has no home.
  static std::filesystem::path default_folder();

  const SecretKey& key() const { return key_; }

 private:
  KeyLease(std::shared_ptr<std::FILE> lock, const SecretKey& key);

  std::shared_ptr<std::FILE> lock_;
  SecretKey key_;
};

}  // namespace tickline::io
