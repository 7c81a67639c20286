#include "meeting/code.hpp"

#include <algorithm>

#include "base/bytes.hpp"

namespace tickline::rollback::meeting {
namespace {

/// Without look-alikes, as people read codes out to each other.
constexpr std::string_view alphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
constexpr unsigned letter_bits = 5;
constexpr std::size_t code_letters = code_bits / letter_bits;
constexpr std::string_view ticket_version = "1";
/// What chat programs and editors add to a text, or make of a hyphen: a byte order mark, spaces that don't break, have
/// no width or are wide, and dashes.
constexpr std::array<std::string_view, 7> unseen{"\uFEFF", "\u00A0", "\u200B", "\u3000", "\u2011", "\u2013", "\u2014"};

std::string tidy(std::string_view typed) {
  std::string text;
  while (!typed.empty()) {
    const auto* mark = std::ranges::find_if(unseen, [&](std::string_view each) { return typed.starts_with(each); });
    if (mark != unseen.end()) {
      typed.remove_prefix(mark->size());
      continue;
    }
    char letter = typed.front();
    typed.remove_prefix(1);
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
    if (letter == 'O') letter = '0';
    if (letter == 'I' || letter == 'L') letter = '1';
    if (static_cast<unsigned char>(letter) > ' ' && letter != '-') text += letter;
  }
  return text;
}

}  // namespace

std::string code_text(Code code) {
  std::string text;
  for (std::size_t left = code_letters; left > 0; --left) {
    if (left == code_letters / 2) text += '-';
    text += alphabet[(code >> ((left - 1) * letter_bits)) % alphabet.size()];
  }
  return text;
}

std::optional<Code> parse_code(std::string_view typed) {
  const std::string text = tidy(typed);
  if (text.size() != code_letters || text.find_first_not_of(alphabet) != std::string::npos) return std::nullopt;
  Code code = 0;
  for (const char letter : text) code = code << letter_bits | alphabet.find(letter);
  return code;
}

std::string ticket_text(const Ticket& ticket) {
  return std::string(ticket_version) + "-" + code_text(ticket.code) + "-" + to_hex(ticket.secret);
}

std::optional<Ticket> parse_ticket(std::string_view text) {
  Ticket ticket;
  const std::string tidied = tidy(text);
  constexpr std::size_t secret_at = ticket_version.size() + code_letters;
  if (!tidied.starts_with(ticket_version) || tidied.size() != secret_at + 2 * ticket.secret.size()) return std::nullopt;
  const auto code = parse_code(tidied.substr(ticket_version.size(), code_letters));
  const auto secret = from_hex(tidied.substr(secret_at));
  if (!code || !secret) return std::nullopt;
  ticket.code = *code;
  std::ranges::copy(*secret, ticket.secret.begin());
  return ticket;
}

}  // namespace tickline::rollback::meeting
