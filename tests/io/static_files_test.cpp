#include "io/http/static_files.hpp"

#include <gmock/gmock.h>

#include "io/scratch_folder.hpp"

namespace tickline::io {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

std::string header_of(const HttpResponse& response, std::string_view name) {
  return std::string(HttpRequest{.headers = response.headers}.header(name));
}

struct ServedFolder : testing::Test {
  ServedFolder() {
    for (const char* name : {"secret", "www2/secret", "www/index.html", "www/a:b c/index.html", "www/.env",
                             "www/.git/config", "www/bare/core.wasm", "www/app.JS", "www/blob"}) {
      folder.write(name, name);
    }
  }

  std::optional<HttpResponse> get(std::string path, HttpHeaders headers = {}) const {
    return files.serve({.method = "GET", .path = std::move(path), .headers = std::move(headers)});
  }

  ScratchFolder folder;
  fs::path root = folder.path() / "www";
  StaticFiles files{root};
};

TEST_F(ServedFolder, ServesFilesWithTheirTypes) {
  EXPECT_EQ(get("/").value().body, "www/index.html");
  EXPECT_EQ(get("/").value().content_type, "text/html; charset=utf-8");
  EXPECT_EQ(get("/bare/core.wasm").value().content_type, "application/wasm");
  EXPECT_EQ(get("/app.JS").value().content_type, "text/javascript; charset=utf-8");
  EXPECT_EQ(get("/blob").value().content_type, "application/octet-stream");
  EXPECT_EQ(header_of(get("/").value(), "X-Content-Type-Options"), "nosniff");
  for (const char* missing : {"/none", "/bare", "/bare/", "/blob/", ""}) EXPECT_FALSE(get(missing)) << missing;
  EXPECT_FALSE(files.serve({.method = "POST", .path = "/"}));
}

TEST_F(ServedFolder, AddsTheMissingSlashWithARelativeRedirect) {
  const HttpResponse response = files.serve({.method = "GET", .path = "/a:b c", .query = "room=1"}).value();
  EXPECT_EQ(response.status, 301);
  EXPECT_EQ(header_of(response, "Location"), "a%3Ab%20c/?room=1");
}

TEST_F(ServedFolder, AnUnchangedFileIsNotSentAgain) {
  const std::string tag = header_of(get("/blob").value(), "ETag");
  const HttpResponse same = get("/blob", {{"if-none-match", "\"other\", W/" + tag}}).value();
  EXPECT_EQ(same.status, 304);
  EXPECT_EQ(same.body, "");
  EXPECT_EQ(header_of(same, "Cache-Control"), "no-cache");
  folder.write("www/blob", "changed");
  EXPECT_EQ(get("/blob", {{"if-none-match", tag}}).value().body, "changed");
}

TEST_F(ServedFolder, NothingOutsideTheRootOrHiddenIsServed) {
  fs::create_symlink("../secret", root / "out");
  fs::create_symlink("../www2", root / "sibling");
  fs::create_symlink(".env", root / "hidden");
  fs::create_symlink("loop", root / "loop");
  fs::create_symlink("blob", root / "inside");
  for (const std::string& path :
       {"/../secret"s, "/bare/../../secret"s, "/%2e%2e/secret"s, "/..\\secret"s, "/blob\0.html"s, "/.env"s,
        "/.git/config"s, "/out"s, "/sibling/secret"s, "/hidden"s, "/loop"s, "/" + (folder.path() / "secret").string(),
        "/" + std::string(10'000, 'x')}) {
    EXPECT_FALSE(get(path)) << path;
  }
  EXPECT_EQ(get("/inside").value().body, "www/blob");
}

TEST_F(ServedFolder, AFileOverTheLimitIsAnError) {
  fs::resize_file(root / "blob", StaticFiles::max_file_bytes + 1);
  EXPECT_THAT(get("/blob").value().body, testing::HasSubstr("file_too_large"));
}

TEST(ErrorResponse, IsJsonWhateverTheBytes) {
  EXPECT_EQ(error_response(400, "bad", "a\"\xff").body, R"({"error":{"code":"bad","message":"a\"�"}})");
  EXPECT_EQ(error_message_in(error_response(400, "bad", "why").body), "why");
  for (const char* other : {"", "<html>", "[1]", R"({"error":"x"})", R"({"error":{"message":1}})"}) {
    EXPECT_EQ(error_message_in(other), "");
  }
}

}  // namespace
}  // namespace tickline::io
