#pragma once

#include "base/crypto.hpp"
#include "playback/logged_game.hpp"

namespace tickline::wasm {

/// A game whose state and rules are the page's. web/sdk/relay/page-game.ts is the other side.
class PageGame final : public LoggedGame {
 public:
  Result<> start(const LogHeader& header) override;
  void step(const TickInputs& tick, const rollback::StepRequest* effects) override;
  Bytes save() override;
  bool load(Bytes state) override;

 private:
  std::vector<std::uintptr_t> players_;
  std::vector<std::uintptr_t> commands_;
  Buffer effects_;
  Buffer saved_;
};

class PageHasher final : public Hasher {
 public:
  Digest sha256(Bytes bytes) const override;
};

}  // namespace tickline::wasm
