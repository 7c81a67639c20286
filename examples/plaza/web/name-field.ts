import type { Client } from "tickline";
import { byId } from "../../common/dom.ts";
import { parameters } from "../../common/page.ts";
import { MAX_NAME_BYTES, type Plaza } from "./game.ts";
import { limitBytes, truncateUtf8 } from "./utf8.ts";

const STORAGE_KEY = "tickline.plaza.name";

function loadName(): string {
  try {
    return localStorage.getItem(STORAGE_KEY) ?? "";
  } catch {
    return "";
  }
}

function saveName(name: string): void {
  try {
    localStorage.setItem(STORAGE_KEY, name);
  } catch {
    // Storage is blocked or full: the name lasts for this visit.
  }
}

const tidy = (name: string) => truncateUtf8(name.trim(), MAX_NAME_BYTES);

export function createNameField(client: Client<Plaza>, showProblem: (error: unknown) => void): void {
  const input = byId<HTMLInputElement>("name");
  let name = tidy(parameters.get("name") ?? loadName());
  input.value = name;
  limitBytes(input, MAX_NAME_BYTES);

  const sendName = () => {
    try {
      client.send("rename", { name });
    } catch (error) {
      showProblem(error);
    }
  };
  input.addEventListener("change", () => {
    name = tidy(input.value);
    saveName(name);
    if (client.roomId) sendName();
  });
  input.addEventListener("keydown", ({ key, isComposing }) => {
    if (!isComposing && (key === "Enter" || key === "Escape")) input.blur();
  });
  client.on("joined", ({ resumed }) => {
    if (!resumed && name) sendName();
  });
}
