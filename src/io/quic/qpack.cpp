#include "io/quic/qpack.hpp"

#include <nghttp3/nghttp3.h>

#include <array>
#include <memory>

#include "io/net/limits.hpp"

namespace tickline::io::quic {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

std::string take_text(nghttp3_rcbuf* shared) {
  const Owned<nghttp3_rcbuf> owned(shared, nghttp3_rcbuf_decref);
  const nghttp3_vec bytes = nghttp3_rcbuf_get_buf(shared);
  return std::string(as_text({bytes.base, bytes.len}));
}

/// nghttp3 0.8 takes what it only reads through pointers that aren't const.
std::uint8_t* pointer_to(const std::string& text) { return const_cast<std::uint8_t*>(as_bytes(text).data()); }

}  // namespace

std::optional<HttpHeaders> decode_fields(Bytes section) {
  nghttp3_qpack_decoder* new_decoder = nullptr;
  if (nghttp3_qpack_decoder_new(&new_decoder, 0, 0, nghttp3_mem_default()) != 0) return std::nullopt;
  const Owned<nghttp3_qpack_decoder> decoder(new_decoder, nghttp3_qpack_decoder_del);
  nghttp3_qpack_stream_context* new_context = nullptr;
  if (nghttp3_qpack_stream_context_new(&new_context, 0, nghttp3_mem_default()) != 0) return std::nullopt;
  const Owned<nghttp3_qpack_stream_context> context(new_context, nghttp3_qpack_stream_context_del);

  HttpHeaders fields;
  for (std::size_t size = 0; fields.size() <= limits::header_count && size <= limits::header_bytes;) {
    nghttp3_qpack_nv field{};
    std::uint8_t flags = 0;
    const nghttp3_ssize taken = nghttp3_qpack_decoder_read_request(decoder.get(), context.get(), &field, &flags,
                                                                   section.data(), section.size(), 1);
    if (taken < 0) break;
    section = section.subspan(static_cast<std::size_t>(taken));
    if ((flags & NGHTTP3_QPACK_DECODE_FLAG_FINAL) != 0) return fields;
    if ((flags & NGHTTP3_QPACK_DECODE_FLAG_EMIT) == 0) break;
    const auto& [name, value] = fields.emplace_back(take_text(field.name), take_text(field.value));
    size += name.size() + value.size();
    if (nghttp3_check_header_name(pointer_to(name), name.size()) == 0 ||
        nghttp3_check_header_value(pointer_to(value), value.size()) == 0) {
      break;
    }
  }
  return std::nullopt;
}

Buffer encode_fields(const HttpHeaders& fields) {
  nghttp3_qpack_encoder* new_encoder = nullptr;
  if (nghttp3_qpack_encoder_new(&new_encoder, 0, nghttp3_mem_default()) != 0) return {};
  const Owned<nghttp3_qpack_encoder> encoder(new_encoder, nghttp3_qpack_encoder_del);
  std::vector<nghttp3_nv> list;
  for (const auto& [name, value] : fields)
    list.push_back({pointer_to(name), pointer_to(value), name.size(), value.size()});

  // The section's prefix, its fields, and the instructions for a dynamic table, which stay empty.
  std::array<nghttp3_buf, 3> parts{};
  const int error =
      nghttp3_qpack_encoder_encode(encoder.get(), parts.data(), &parts[1], &parts[2], 0, list.data(), list.size());
  Buffer section;
  for (nghttp3_buf& part : parts) {
    if (error == 0) section.insert(section.end(), part.pos, part.last);
    nghttp3_buf_free(&part, nghttp3_mem_default());
  }
  return section;
}

}  // namespace tickline::io::quic
