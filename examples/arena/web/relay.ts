import { joinCompiled } from "tickline/relay";
import { byId } from "../../common/dom.ts";
import { addressOptions, parameters } from "../../common/page.ts";
import type { Arena } from "./game.ts";
import { playArena } from "./play.ts";

document.title = "Arena on the relay · Tickline";
byId("title").querySelector("span")?.append(" on the relay");

const { room = "", ...options } = addressOptions;
const url = parameters.get("relay") || options.url;
playArena(joinCompiled<Arena>({ ...options, url, id: room, wasm: new URL("arena.wasm", import.meta.url) }));
