#include "io/net/host_lookup.hpp"

#include <system_error>
#include <thread>
#include <utility>

namespace tickline::io {

std::shared_ptr<const HostLookup> HostLookup::start(const std::string& host, std::uint16_t port) {
  auto lookup = std::make_shared<HostLookup>();
  if (IpAddress::parse(host)) {
    lookup->finish(resolve(host, port));
    return lookup;
  }
  try {
    std::thread([lookup, host, port] { lookup->finish(resolve(host, port)); }).detach();
  } catch (const std::system_error& error) {
    lookup->finish(fail("no_thread", "can't start looking up " + quoted_text(host) + ": " + error.what()));
  }
  return lookup;
}

void HostLookup::finish(Result<std::vector<Endpoint>> result) {
  result_ = std::move(result);
  done_ = true;
}

}  // namespace tickline::io
