#include "overlay.hpp"

#include <iomanip>
#include <sstream>

#include "lettering.hpp"
#include "scene.hpp"

namespace arena {
namespace {

using namespace std::chrono_literals;
using rollback::EventKind;

constexpr Colour good{78, 230, 168, 255};
constexpr Colour warning{255, 201, 77, 255};
constexpr Colour bad{255, 102, 120, 255};
constexpr float margin = 40;
constexpr float middle = page_size.x / 2;

std::string text_of(const auto&... parts) {
  std::ostringstream text;
  ((text << std::fixed << std::setprecision(1)) << ... << parts);
  return text.str();
}

void draw_player(Canvas& canvas, const Match& match, int player) {
  const Presence presence = match.players()[static_cast<std::size_t>(player)];
  const Colour colour = faded(colour_of(player), presence == Presence::gone ? 0.35f : 1);
  const Point corner{margin + static_cast<float>(player) * (page_size.x - 2 * margin) / most_players, 14};
  const auto* ship = match.game()->ships.owned_by(static_cast<tickline::Seat>(player));
  canvas.box(corner, {4, 36}, colour);
  write(canvas, ship != nullptr ? text_of(ship->score) : "-", corner + Point{40, 7}, 22, colour, Align::centre);

  const Point name = corner + Point{76, 3};
  const Point detail = name + Point{0, 20};
  const auto link = match.link(player);
  write(canvas, text_of("P", player + 1), name, 12, colour);
  if (presence == Presence::gone) {
    write(canvas, "disconnected", detail, 10, bad);
  } else if (presence == Presence::silent) {
    write(canvas, "not answering", detail, 10, warning);
  } else if (player == match.own_player()) {
    write(canvas, "you", detail, 10, ink);
  } else if (link) {
    write(canvas, match.connection().path(player), name + Point{40, 2}, 10, muted);
    write(canvas, text_of("ping ", std::lround(link->ping_ms), " ms  loss ", std::lround(100 * link->loss), "%"),
          detail, 10, muted);
  }
}

std::string state_of(const Match& match) {
  if (match.running()) return match.own_player() < 0 ? "watching" : "running";
  return match.players().empty() ? "meeting" : "synchronizing";
}

void draw_session(Canvas& canvas, const Match& match) {
  std::string line = text_of(state_of(match), "   frame ", match.frame());
  const rollback::P2PSession* session = match.session();
  if (session != nullptr) {
    int depth = 0;
    for (int player = 0; player < std::ssize(match.players()); ++player) {
      if (const auto link = match.link(player)) depth = std::max(depth, link->rollback_depth);
    }
    line +=
        text_of("   ahead ", std::showpos, session->frames_ahead(), std::noshowpos, "   rollback ", depth, "   delay ",
                session->input_delay(match.own_player()).value_or(0), "   stalls ", match.tally().stalls);
  }
  const float top = page_size.y - 50;
  canvas.disc({margin + 5, top + 6}, 5, ink, match.running() ? good : warning);
  write(canvas, line, {margin + 22, top}, 11, ink);
  const char* keys = "move: WASD or left stick   aim: mouse or right stick   fire: click, space or trigger   quit: esc";
  write(canvas, session != nullptr ? keys : "quit: esc", {margin + 22, top + 23}, 9, muted);

  const std::string code = match.connection().code();
  const std::string where = code.empty() ? text_of("port ", match.connection().port()) : "code " + code;
  if (!match.players().empty()) write(canvas, where, {page_size.x - margin, top}, 14, warning, Align::right);
}

void draw_waiting(Canvas& canvas, const Match& match) {
  const Connection& connection = match.connection();
  canvas.box({0, 306}, {page_size.x, 220}, faded(night, 0.88f));
  if (!match.players().empty() || connection.code().empty()) {
    const std::string text = match.players().empty() ? connection.progress() : "waiting for the others";
    write(canvas, text, {middle, 404}, 24, ink, Align::centre);
    return;
  }
  write(canvas, "share this code", {middle, 340}, 14, muted, Align::centre);
  write(canvas, connection.code(), {middle, 386}, 56, warning, Align::centre);
  write(canvas, connection.progress(), {middle, 476}, 14, ink, Align::centre);
}

Colour colour_for(EventKind kind) {
  if (kind == EventKind::resumed || kind == EventKind::rejoined) return good;
  return kind == EventKind::interrupted || kind == EventKind::synchronizing ? warning : bad;
}

void draw_notices(Canvas& canvas, const Match& match) {
  float top = 90;
  const auto show = [&](const std::string& text, Colour colour) {
    const auto letters = static_cast<float>(text.size());
    const float height = std::min(13.0f, (page_size.x - 4 * margin) / letters);
    canvas.box({middle - height * letters / 2 - 14, top - 8}, {height * letters + 28, height + 16},
               faded(night, 0.85f));
    write(canvas, text, {middle, top}, height, colour, Align::centre);
    top += 34;
  };
  for (const Notice& notice : match.notices()) {
    if (notice.kind == EventKind::desync || Clock::now() - notice.at < 5s) show(notice.text, colour_for(notice.kind));
  }
  if (may_be_cut_off(match)) show("if it was you who lost the connection, press R to rejoin", muted);
}

}  // namespace

bool may_be_cut_off(const Match& match) {
  const auto gone = std::ranges::count(match.players(), Presence::gone);
  return match.session() != nullptr && gone > 0 && 2 * gone >= std::ssize(match.players());
}

void draw_overlay(Canvas& canvas, const Match& match) {
  if (match.game() != nullptr) {
    for (int player = 0; player < std::ssize(match.players()); ++player) draw_player(canvas, match, player);
  }
  if (!match.running()) draw_waiting(canvas, match);
  draw_session(canvas, match);
  draw_notices(canvas, match);
}

}  // namespace arena
