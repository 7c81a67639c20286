#include "host/exposure.hpp"

#include <ifaddrs.h>
#include <netinet/in.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "io/net/endpoint.hpp"
#include "io/text/strings.hpp"

namespace tickline {
namespace {

void add_interface_addresses(std::vector<std::string>& names) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return;
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, freeifaddrs);
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    const int family = each->ifa_addr != nullptr ? each->ifa_addr->sa_family : AF_UNSPEC;
    if (family != AF_INET && family != AF_INET6) continue;
    io::Endpoint endpoint;
    std::memcpy(&endpoint.storage, each->ifa_addr, family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6));
    names.push_back(endpoint.address().to_string());
  }
}

}  // namespace

Result<io::Url> parse_public_url(std::string_view text) {
  auto url = io::parse_url(text);
  if (url && (!text.contains("://") || url->prefix.contains("//") || !io::percent_decode(url->prefix))) {
    return fail("bad_url", io::quote(text) +
                               " is not a public URL; write it as players see it, like "
                               "https://example.com/game");
  }
  if (url) url->host = io::lower_case(url->host);
  return url;
}

std::vector<std::string> server_names(const Exposure& exposure, const std::string& listen_host) {
  if (!exposure.public_url) return {};
  std::vector<std::string> names{exposure.public_url->host, "localhost", "127.0.0.1", "::1",
                                 io::lower_case(listen_host)};
  if (!exposure.public_quic.host.empty()) names.push_back(io::lower_case(exposure.public_quic.host));
  if (std::array<char, 256> text{}; gethostname(text.data(), text.size() - 1) == 0) {
    const std::string name = io::lower_case(text.data());
    const std::string label = name.substr(0, name.find('.'));
    names.insert(names.end(), {name, label, label + ".local"});
  }
  add_interface_addresses(names);
  // The public host stays first, as the one to suggest.
  std::vector<std::string> distinct;
  for (const std::string& name : names) {
    if (std::ranges::count(distinct, name) == 0) distinct.push_back(name);
  }
  return distinct;
}

}  // namespace tickline
