#include "io/http/static_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string_view>
#include <utility>

#include "base/bytes.hpp"
#include "io/http/url.hpp"

namespace tickline::io {
namespace {

namespace fs = std::filesystem;

constexpr auto content_types = std::to_array<std::pair<std::string_view, std::string_view>>({
    {".html", "text/html; charset=utf-8"},
    {".htm", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".mjs", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".txt", "text/plain; charset=utf-8"},
    {".md", "text/plain; charset=utf-8"},
    {".csv", "text/csv; charset=utf-8"},
    {".wasm", "application/wasm"},
    {".json", "application/json"},
    {".map", "application/json"},
    {".webmanifest", "application/manifest+json"},
    {".xml", "application/xml"},
    {".svg", "image/svg+xml"},
    {".png", "image/png"},
    {".jpg", "image/jpeg"},
    {".jpeg", "image/jpeg"},
    {".gif", "image/gif"},
    {".webp", "image/webp"},
    {".avif", "image/avif"},
    {".ico", "image/x-icon"},
    {".ktx2", "image/ktx2"},
    {".gltf", "model/gltf+json"},
    {".glb", "model/gltf-binary"},
    {".woff", "font/woff"},
    {".woff2", "font/woff2"},
    {".ttf", "font/ttf"},
    {".otf", "font/otf"},
    {".mp3", "audio/mpeg"},
    {".ogg", "audio/ogg"},
    {".wav", "audio/wav"},
    {".mp4", "video/mp4"},
    {".webm", "video/webm"},
});

std::string content_type_of(const fs::path& file) {
  std::string extension = file.extension().string();
  for (char& letter : extension) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  for (const auto& [known, type] : content_types) {
    if (known == extension) return std::string(type);
  }
  return "application/octet-stream";
}

// Refusing every name that starts with a dot covers "." and ".." too.
bool is_plain_path(std::string_view path) {
  return path.starts_with('/') && !path.contains("/.") && !path.contains("//") && !path.contains('\0') &&
         !path.contains('\\');
}

/// The regular file that `path` leads to once links are followed, if that is still under the root and not hidden.
std::optional<fs::path> resolve(const fs::path& root, const fs::path& path) {
  std::error_code error;
  const fs::path real_root = fs::canonical(root, error);
  if (error) return std::nullopt;
  fs::path file = fs::canonical(real_root / path, error);
  if (error || !fs::is_regular_file(file, error)) return std::nullopt;
  if (!is_plain_path("/" + file.lexically_relative(real_root).string())) return std::nullopt;
  return file;
}

// Relative, because a proxy may have taken a prefix off the path.
HttpResponse redirect_to_folder(const HttpRequest& request) {
  std::string location = percent_encode(request.path.substr(request.path.rfind('/') + 1)) + "/";
  if (!request.query.empty()) location += "?" + request.query;
  return {.status = 301, .headers = {{"Location", std::move(location)}, {"Cache-Control", "no-cache"}}};
}

bool already_has(const HttpRequest& request, std::string_view tag) {
  return std::ranges::any_of(split_header_list(request.header("if-none-match")), [&](std::string_view held) {
    // A proxy that compresses marks the tag as weak.
    if (held.starts_with("W/")) held.remove_prefix(2);
    return held == tag || held == "*";
  });
}

HttpResponse unreadable(const HttpRequest& request) {
  return error_response(500, "unreadable_file", fmt::format("the server can't read {}", quoted_text(request.path)));
}

HttpResponse send_file(const HttpRequest& request, const fs::path& file, std::string content_type) {
  std::error_code error;
  const auto changed = fs::last_write_time(file, error).time_since_epoch().count();
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) return unreadable(request);
  if (size > StaticFiles::max_file_bytes) {
    return error_response(500, "file_too_large",
                          fmt::format("{} is over the {} MB limit for static files; serve it from a web server",
                                      quoted_text(request.path), StaticFiles::max_file_bytes >> 20));
  }

  const std::string tag = fmt::format("\"{:x}-{:x}\"", size, static_cast<std::uint64_t>(changed));
  HttpResponse response{
      .headers = {{"ETag", tag}, {"Cache-Control", "no-cache"}, {"X-Content-Type-Options", "nosniff"}}};
  if (already_has(request, tag)) {
    response.status = 304;
    return response;
  }
  response.content_type = std::move(content_type);
  response.body.resize(size);
  std::ifstream stream(file, std::ios::binary);
  if (!stream.read(response.body.data(), static_cast<std::streamsize>(size))) return unreadable(request);
  return response;
}

}  // namespace

StaticFiles::StaticFiles(fs::path root) : root_(std::move(root)) {}

std::optional<HttpResponse> StaticFiles::serve(const HttpRequest& request) const {
  if ((request.method != "GET" && request.method != "HEAD") || !is_plain_path(request.path)) return std::nullopt;
  const bool names_folder = request.path.ends_with('/');
  const fs::path path = request.path.substr(1) + (names_folder ? "index.html" : "");
  if (const auto file = resolve(root_, path)) return send_file(request, *file, content_type_of(path));
  if (!names_folder && resolve(root_, path / "index.html")) return redirect_to_folder(request);
  return std::nullopt;
}

}  // namespace tickline::io
