import { replayCompiled } from "tickline/replay";
import type { Arena } from "../arena/web/game.ts";
import { createScoreboard } from "../arena/web/scoreboard.ts";
import { createView } from "../arena/web/view/view.ts";
import { Viewport } from "../arena/web/view/viewport.ts";
import { byId } from "../common/dom.ts";
import { runViewer, watchForJumps } from "./page.ts";

const wasm = new URL("arena.wasm", import.meta.url);
const drawWorld = createView(new Viewport(byId<HTMLCanvasElement>("view")));
const showScores = createScoreboard();
const hasJumped = watchForJumps();

runViewer(
  (options) => replayCompiled<Arena>({ ...options, wasm }),
  (world, seconds, replay) => {
    drawWorld(world, replay.playing ? seconds * replay.speed : 0, hasJumped(replay));
    showScores(world.ships);
  },
);
