import type { Client, GameTypes } from "tickline";
import { copyLinkButton } from "./copy-link.ts";
import { byId, element, setText } from "./dom.ts";
import { networkSliders } from "./network-sliders.ts";

/** The same condition as in hud.css. */
const SMALL_SCREEN = "(max-width: 760px), (max-height: 520px)";

const TRANSPORT_NAMES = { webtransport: "WebTransport", websocket: "WebSocket" };

const kilobytes = (bytesPerSecond: number) => `${(bytesPerSecond / 1000).toFixed(1)} kB/s`;

/** Fills #overlay with the connection's figures and controls. Returns a function that brings it up to date. */
export function createOverlay<Game extends GameTypes>(client: Client<Game>, lagMs: number): (players: number) => void {
  const figures = element("dl", { className: "section figures" });
  const figure = (id: string, title: string) => {
    const value = element("dd", { id }, "–");
    figures.append(element("div", {}, element("dt", {}, title), value));
    return value;
  };
  const playerCount = figure("players", "Players");
  const tickRate = figure("tick-rate", "Tick rate");
  const down = figure("bandwidth-down", "Down");
  const up = figure("bandwidth-up", "Up");
  const corrections = figure("corrections", "Corrections");
  const delay = figure("interpolation", "Interpolation");
  const transport = figure("transport", "Transport");
  const status = element("span", { id: "connection" });
  const ping = element("span", { id: "ping", title: "Round trip to the server" });

  const overlay = byId<HTMLDetailsElement>("overlay");
  overlay.prepend(
    element("summary", {}, status, ping),
    figures,
    networkSliders(lagMs, (conditions) => client.setNetworkConditions(conditions)),
  );
  overlay.append(copyLinkButton(() => client.roomId));
  overlay.open = !matchMedia(SMALL_SCREEN).matches;
  overlay.hidden = false;
  // A control used with the mouse hands the keys back to the game; one reached with Tab keeps them.
  overlay.addEventListener("click", ({ detail, target }) => {
    if (detail > 0 && target instanceof Element) target.closest<HTMLElement>("button, summary, [type=range]")?.blur();
  });

  return (players) => {
    const { stats } = client;
    const live = (text: string) => (client.status === "connected" ? text : "–");
    overlay.dataset.connection = client.status;
    setText(status, client.status);
    setText(ping, live(`${Math.round(stats.pingMs)} ms`));
    setText(playerCount, live(String(players)));
    setText(tickRate, live(`${stats.ticksPerSecond.toFixed(1)} Hz`));
    setText(down, kilobytes(stats.bytesDownPerSecond));
    setText(up, kilobytes(stats.bytesUpPerSecond));
    setText(transport, client.transport ? TRANSPORT_NAMES[client.transport] : "–");
    setText(corrections, String(stats.corrections));
    setText(delay, live(`${Math.round(stats.interpolationDelayMs)} ms`));
  };
}
