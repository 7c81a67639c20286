import { byId, element, setText } from "../../common/dom.ts";
import { colourOf, type Ship, shipName } from "./game.ts";

function row(ship: Ship): HTMLElement {
  const score = element("b", { className: "score" }, String(ship.score));
  const item = element("li", { className: ship.mine ? "mine" : "" }, element("span", {}, shipName(ship)), score);
  item.style.setProperty("--colour", colourOf(ship));
  item.dataset.seat = String(ship.owner);
  return item;
}

export function createScoreboard(): (ships: Ship[]) => void {
  const list = byId("scoreboard");
  let shown = "";
  return (ships) => {
    const ranked = [...ships].sort((a, b) => b.score - a.score || (a.owner ?? 0) - (b.owner ?? 0));
    const standings = ranked.map(({ owner, mine, score }) => `${owner} ${mine} ${score}`).join();
    if (standings !== shown) list.replaceChildren(...ranked.map(row));
    shown = standings;
  };
}

export function showRespawn(secondsLeft: number): void {
  byId("respawn").toggleAttribute("hidden", secondsLeft <= 0);
  setText(byId("respawn-time"), `Back in ${secondsLeft.toFixed(1)} s`);
}
