import { replay } from "tickline/replay";
import { byId, element } from "../common/dom.ts";
import { colourOf, draw } from "../light-cycles/draw.ts";
import { type Cycle, game } from "../light-cycles/game.ts";
import { runViewer } from "./page.ts";

const wasm = new URL("../../sdk/replay.wasm", import.meta.url);
const canvas = byId<HTMLCanvasElement>("view");
canvas.className = "grid";

function row({ seat, score }: Cycle): HTMLElement {
  const item = element("li", {}, `Rider ${seat + 1}`, element("b", { className: "score" }, String(score)));
  item.style.setProperty("--colour", colourOf(seat));
  return item;
}

runViewer(
  (options) => replay(game, { ...options, wasm }),
  (state, _seconds, { fraction }) => {
    draw(canvas, state, fraction, null);
    byId("scoreboard").replaceChildren(...[...state.cycles].sort((a, b) => b.score - a.score).map(row));
  },
);
