import { joinCompiled } from "tickline/relay";
import { byId, element } from "../../common/dom.ts";
import { addressOptions, parameters } from "../../common/page.ts";
import type { Arena } from "./game.ts";
import { playArena } from "./play.ts";

document.title = "Arena on the relay · Tickline";
byId("title").querySelector("span")?.append(" on the relay");

const { room = "", ...options } = addressOptions;
const url = parameters.get("relay") || options.url;
const session = joinCompiled<Arena>({ ...options, url, id: room, wasm: new URL("arena.wasm", import.meta.url) });
playArena(session);

const replayLink = element("a", { id: "replay", className: "button", target: "_blank" }, "Watch the replay");
session.on("joined", ({ logId }) => {
  replayLink.href = new URL(`../../replay/arena/?log=${logId}`, session.logUrl).href;
  byId("copy-link").after(replayLink);
});
