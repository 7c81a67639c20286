#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <optional>
#include <set>

#include "io/crypto/secret_files.hpp"
#include "io/crypto/sodium.hpp"
#include "io/scratch_folder.hpp"

namespace tickline::io {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(Sodium, MatchesTheFirstVectorOfRfc8032) {
  SecretKey key{};
  std::ranges::copy(from_hex("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60").value(), key.begin());
  const SodiumSigner signer(key);
  EXPECT_EQ(to_hex(signer.public_key()), "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
  EXPECT_THAT(to_hex(signer.sign({})), testing::StartsWith("e5564300c360ac729086e2cc806e828a"));
}

TEST(Sodium, VerifiesOnlyTheRightKeyAndMessage) {
  const SodiumCrypto crypto;
  const SodiumSigner signer(random_secret_key());
  const Signature signature = signer.sign(as_bytes("join"));
  EXPECT_TRUE(crypto.verify(signer.public_key(), as_bytes("join"), signature));
  EXPECT_FALSE(crypto.verify(signer.public_key(), as_bytes("joim"), signature));
  EXPECT_FALSE(crypto.verify(SodiumSigner(random_secret_key()).public_key(), as_bytes("join"), signature));
  EXPECT_FALSE(crypto.verify({}, as_bytes("join"), {}));
}

TEST(Sodium, ComparesSecrets) {
  EXPECT_TRUE(equal_secrets("token", "token"));
  for (const char* other : {"tokem", "toke", "tokens", ""}) EXPECT_FALSE(equal_secrets("token", other));
}

TEST(AdminToken, IsMadeOnceAndKeptPrivate) {
  const ScratchFolder folder;
  const fs::path data = folder.path() / "deep/data/";
  const std::string token = load_or_create_admin_token(data).value();
  EXPECT_EQ(load_or_create_admin_token(data).value(), token);
  EXPECT_EQ(folder.read("deep/data/admin-token"), "tickline-admin-token 1\n" + token + "\n");
  EXPECT_EQ(fs::status(data).permissions(), fs::perms{0700});
  EXPECT_EQ(fs::status(data / "admin-token").permissions(), fs::perms{0600});
  EXPECT_EQ(std::distance(fs::directory_iterator(data), {}), 1);
}

TEST(AdminToken, SurvivesAnEditor) {
  const ScratchFolder folder;
  folder.write("admin-token", "\xef\xbb\xbf tickline-admin-token  1 \r\n\ta-token-of-my-own-choice \r\n\r\n");
  EXPECT_EQ(load_or_create_admin_token(folder.path()).value(), "a-token-of-my-own-choice");
}

TEST(AdminToken, ADamagedOrNewerFileIsLeftAlone) {
  const ScratchFolder folder;
  for (const std::string text :
       {"", "0123456789abcdef", "tickline-admin-token 1\n", "tickline-admin-token 1\nshort",
        "tickline-admin-token x\n0123456789abcdef", "tickline-admin-token 1\n0123456789abcdef more",
        "tickline-admin-token 2\n0123456789abcdef"}) {
    folder.write("admin-token", text);
    const auto token = load_or_create_admin_token(folder.path());
    ASSERT_FALSE(token) << text;
    EXPECT_EQ(token.error().code, text.contains(" 2\n") ? "newer_format" : "damaged_file");
    EXPECT_EQ(folder.read("admin-token"), text);
  }
}

TEST(AdminToken, AFolderThatCannotBeWrittenIsNamed) {
  const ScratchFolder folder;
  folder.write("file", "");
  EXPECT_THAT(load_or_create_admin_token(folder.path() / "file").error().message, HasSubstr("Not a directory"));

  // Root may write anywhere, so it runs this part as nobody.
  fs::permissions(folder.path(), fs::perms{0555});
  const uid_t user = geteuid();
  ASSERT_TRUE(user != 0 || seteuid(65534) == 0) << "can't give up root";
  const auto token = load_or_create_admin_token(folder.path());
  ASSERT_EQ(seteuid(user), 0);
  fs::permissions(folder.path(), fs::perms{0700});
  ASSERT_FALSE(token);
  EXPECT_THAT(token.error().message, testing::AllOf(HasSubstr(folder.path().string()), HasSubstr("writable")));
}

TEST(KeyLease, TwoCopiesAreTwoPlayersAndEachKeepsItsKey) {
  const ScratchFolder folder;
  std::optional<KeyLease> first = KeyLease::acquire(folder.path()).value();
  const KeyLease second = KeyLease::acquire(folder.path()).value();
  const SecretKey first_key = first->key();
  EXPECT_NE(first_key, second.key());
  first.reset();
  EXPECT_EQ(KeyLease::acquire(folder.path()).value().key(), first_key);
  EXPECT_EQ(fs::status(folder.path() / "player-2.key").permissions(), fs::perms{0600});
}

TEST(KeyLease, RacingStartsGetDifferentKeys) {
  const ScratchFolder folder;
  std::vector<std::shared_future<Result<KeyLease>>> starts(8);
  for (auto& start : starts) start = std::async(std::launch::async, KeyLease::acquire, folder.path() / "keys");
  std::set<SecretKey> keys;
  for (const auto& start : starts) keys.insert(start.get().value().key());
  EXPECT_EQ(keys.size(), starts.size());
}

TEST(KeyLease, ADamagedKeyIsAnErrorRatherThanANewIdentity) {
  const ScratchFolder folder;
  folder.write("player-1.key", "tickline-player-key 1\nabcd\n");
  EXPECT_THAT(KeyLease::acquire(folder.path()).error().message, HasSubstr("player-1.key is damaged"));
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs.
TEST(KeyLease, TheDefaultFolderFollowsXdg) {
  setenv("XDG_DATA_HOME", "/data", 1);
  EXPECT_EQ(KeyLease::default_folder(), "/data/tickline/keys");
  setenv("XDG_DATA_HOME", "relative", 1);
  EXPECT_THAT(KeyLease::default_folder().string(), testing::EndsWith("/.local/share/tickline/keys"));
  unsetenv("XDG_DATA_HOME");
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace tickline::io
