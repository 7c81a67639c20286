#include "wasm/page_client.hpp"

#include "wasm/imports.hpp"

namespace tickline::wasm {

PageClient::PageClient(ClientSetup setup, const std::string& predicted_table, int only)
    : PageLink(only),
      game_(setup.game ? setup.game->type : nullptr),
      core_(with_page_predictor(std::move(setup), predicted_table), chooser(), *this) {
  chooser().report_to(core_.link());
}

ClientSetup PageClient::with_page_predictor(ClientSetup setup, const std::string& table) {
  if (!table.empty()) setup.predictor = Predictor{table, std::bind_front(&PageClient::predict, this)};
  return setup;
}

void PageClient::predict(const Section& section, std::uint32_t* row, const std::uint32_t* input, int tick_rate) {
  const Layout& input_layout = core_.model()->input();
  values_.resize(section.layout.value_count() + input_layout.value_count());
  double* avatar = values_.data();
  double* controls = avatar + section.layout.value_count();
  section.layout.dequantize(row, avatar);
  input_layout.dequantize(input, controls);
  if (avatar_id_ == 0) avatar_id_ = find_avatar_id(section);
  if (page::predict(avatar_id_, avatar, controls, 1.0 / tick_rate)) section.layout.quantize(avatar, row);
}

std::uint32_t PageClient::find_avatar_id(const Section& section) const {
  const std::size_t table = core_.model()->find_table(section.name).value_or(0);
  const auto position = core_.replica()->find_avatar(table, core_.welcome().seat);
  if (!position) return 0;
  const std::uint32_t* row = core_.replica()->tracks(table)[*position].row(0);
  return entity_id(row[section.identity_lane()], section.index_of(row, *position));
}

const double* PageClient::view(TimePoint now) {
  // A world with no fields has no numbers to point at.
  static constexpr double nothing = 0;
  avatar_id_ = 0;
  const auto numbers = core_.view(now);
  if (!numbers) return nullptr;
  return numbers->empty() ? &nothing : numbers->data();
}

void PageClient::report_news() {
  if (!input_ && core_.model() != nullptr) {
    input_.emplace(core_.model()->input(), game_);
    describe_to_page(core_.model()->schema());
  }
  report_error();
  while (const auto event = core_.poll_event()) report(*event);
}

void PageClient::report(const ClientEvent& event) {
  if (const auto* status = std::get_if<Status>(&event)) page::on_status(static_cast<int>(*status));
  if (const auto* joined = std::get_if<JoinedEvent>(&event)) {
    const Welcome& welcome = core_.welcome();
    page::on_joined(welcome.room.data(), welcome.room.size(), static_cast<int>(welcome.seat),
                    static_cast<int>(welcome.tick_rate), joined->resumed);
  }
  if (const auto* message = std::get_if<TypedRecord>(&event)) {
    values_.resize(message->lanes.size());
    core_.model()->messages()[message->type].dequantize(message->lanes.data(), values_.data());
    page::on_message(message->type, values_.data());
  }
}

void PageClient::apply_input() {
  if (input_) core_.set_controls(input_->take());
}

Result<> PageClient::send_command(std::size_t type, const double* values, TimePoint now) {
  const Layout& layout = core_.model()->commands()[type];
  TypedRecord command{type, Lanes(layout.size())};
  layout.quantize(values, command.lanes.data());
  return core_.send_command(command, now);
}

}  // namespace tickline::wasm
