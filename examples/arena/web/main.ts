import { connect } from "tickline";
import { addressOptions } from "../../common/page.ts";
import type { Arena } from "./game.ts";
import { playArena } from "./play.ts";

playArena(connect<Arena>({ ...addressOptions, world: "arena", wasm: new URL("arena.wasm", import.meta.url) }));
