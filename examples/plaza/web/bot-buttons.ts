import type { Client } from "tickline";
import { byId, setText } from "../../common/dom.ts";
import { clamp } from "../../common/maths.ts";
import { MAX_BOTS, type Plaza } from "./game.ts";

const STEP = 25;
/** For this long, clicks count on from the last request, since the world may not show it yet. */
const REQUEST_MEMORY_MS = 2000;

/** Returns a function to call with the number of bots in the world. */
export function createBotButtons(client: Client<Plaza>, showProblem: (error: unknown) => void): (bots: number) => void {
  const add = byId<HTMLButtonElement>("add-bots");
  const remove = byId<HTMLButtonElement>("remove-bots");
  const shown = byId("bots");
  let wanted = 0;
  let rememberUntil = 0;

  const change = (by: number) => {
    const count = clamp(wanted + by, 0, MAX_BOTS);
    try {
      client.send("crowd", { count });
      wanted = count;
      rememberUntil = performance.now() + REQUEST_MEMORY_MS;
    } catch (error) {
      showProblem(error);
    }
  };
  add.addEventListener("click", () => change(STEP));
  remove.addEventListener("click", () => change(-STEP));

  return (bots) => {
    if (performance.now() > rememberUntil) wanted = bots;
    setText(shown, String(bots));
    const offline = client.status !== "connected";
    add.toggleAttribute("disabled", offline || wanted >= MAX_BOTS);
    remove.toggleAttribute("disabled", offline || wanted === 0);
  };
}
