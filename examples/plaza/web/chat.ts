import type { Client } from "tickline";
import { byId, element } from "../../common/dom.ts";
import { belongsToControl } from "../../common/keyboard.ts";
import { type Avatar, displayName, MAX_CHAT_BYTES, type Plaza } from "./game.ts";
import { textColour } from "./outfits.ts";
import { limitBytes, truncateUtf8 } from "./utf8.ts";

const MAX_LINES = 100;

export interface Chat {
  showMessage(message: Plaza["messages"]["chat"]): void;
  showProblem(error: unknown): void;
}

export function createChat(client: Client<Plaza>, findAvatar: (id: number) => Avatar | undefined): Chat {
  const log = byId("chat-log");
  const input = byId<HTMLInputElement>("chat-input");
  limitBytes(input, MAX_CHAT_BYTES);

  const append = (line: HTMLElement) => {
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 24;
    log.append(line);
    if (log.childElementCount > MAX_LINES) log.firstElementChild?.remove();
    if (following) log.scrollTop = log.scrollHeight;
  };
  const showProblem = (error: unknown) => {
    append(element("p", { className: "problem" }, `Not sent: ${error instanceof Error ? error.message : error}`));
  };

  addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") input.blur();
    if (event.key !== "Enter" || event.repeat || belongsToControl(event)) return;
    // Or the same key press would submit the field that it has just focused.
    event.preventDefault();
    input.focus();
  });
  byId("chat-form").addEventListener("submit", (event) => {
    event.preventDefault();
    const text = truncateUtf8(input.value.trim(), MAX_CHAT_BYTES);
    try {
      if (text) client.send("say", { text });
      input.value = "";
      input.blur();
    } catch (error) {
      showProblem(error);
    }
  });

  return {
    showProblem,
    showMessage({ speaker, name, text }) {
      const avatar = findAvatar(speaker);
      const who = element("bdi", { className: "speaker" }, name.trim() || (avatar ? displayName(avatar) : "Someone"));
      if (avatar) who.style.color = textColour(avatar);
      append(element("p", {}, who, " ", element("bdi", { className: "text" }, text)));
    },
  };
}
