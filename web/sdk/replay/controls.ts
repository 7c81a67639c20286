import { runFrames } from "../relay/frame-loop.ts";
import { CONTROLS_STYLE } from "./controls-style.ts";
import type { Replay } from "./types.ts";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16];
const SKIP_SECONDS = 5;

function part<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  id: string,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), { id }, properties);
}

/** Writing the same value again would still cost a layout. */
function change<Target extends object>(target: Target, properties: Partial<Target>): void {
  for (const name of Object.keys(properties) as (keyof Target)[]) {
    if (target[name] !== properties[name]) Object.assign(target, { [name]: properties[name] });
  }
}

function clockOf(replay: Replay, tick: number): string {
  const seconds = Math.floor((tick - replay.startTick) / replay.tickRate);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const padded = (number: number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(seconds % 60)}`;
}

function problemOf({ error, mismatchedTick }: Replay): string {
  if (error) return error.message;
  return mismatchedTick === null ? "" : `From tick ${mismatchedTick} on, this differs from what the players saw.`;
}

/** A seek's failure shows as the replay's error. */
const seek = (replay: Replay, tick: number) => void replay.seek(tick).catch(() => {});
const toggle = (replay: Replay) => (replay.playing ? replay.pause() : replay.play());

function actionsByKey(replay: Replay): Map<string, () => void> {
  const skip = (seconds: number) => seek(replay, replay.tick + seconds * replay.tickRate);
  const step = (ticks: number) => {
    replay.pause();
    seek(replay, replay.tick + ticks);
  };
  const setSpeed = (speed: number | undefined) => Object.assign(replay, { speed: speed ?? replay.speed });
  return new Map<string, () => void>([
    [" ", () => toggle(replay)],
    ["ArrowLeft", () => skip(-SKIP_SECONDS)],
    ["ArrowRight", () => skip(SKIP_SECONDS)],
    [",", () => step(-1)],
    [".", () => step(1)],
    ["Home", () => seek(replay, replay.startTick)],
    ["End", () => (replay.live ? replay.follow() : seek(replay, replay.lastTick))],
    ["-", () => setSpeed(SPEEDS.filter((speed) => speed < replay.speed).pop())],
    ["+", () => setSpeed(SPEEDS.find((speed) => speed > replay.speed))],
    ["=", () => setSpeed(SPEEDS.find((speed) => speed > replay.speed))],
  ]);
}

/** Takes the page's keys, but not from a field or a button that has its own use for them. */
function listenToKeys(replay: Replay, slider: HTMLElement, signal: AbortSignal): void {
  const actions = actionsByKey(replay);
  const onKey = (event: KeyboardEvent) => {
    const [target] = event.composedPath();
    const owners = `input, textarea, select, [contenteditable]${event.key === " " ? ", button, summary" : ""}`;
    const taken = target !== slider && target instanceof Element && target.closest(owners);
    const action = actions.get(event.key);
    if (!action || taken || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
  addEventListener("keydown", onKey, { signal });
}

/** A bar with play, seek, speed and the time, for the page to place. It goes when the replay is closed. */
export function replayControls(replay: Replay): HTMLElement {
  const play = part("button", "play", { type: "button", onclick: () => toggle(replay) });
  const slider = part("input", "seek", { type: "range", ariaLabel: "Time" });
  const [time, tick] = [part("span", "time"), part("span", "tick")];
  const speed = part("select", "speed", { ariaLabel: "Speed" });
  const live = part("button", "live", { type: "button", textContent: "Live", onclick: () => replay.follow() });
  const problem = part("p", "problem", { role: "alert" });
  speed.append(...SPEEDS.map((each) => new Option(`${each}×`, String(each))));
  speed.onchange = () => Object.assign(replay, { speed: Number(speed.value) });
  slider.oninput = () => seek(replay, Number(slider.value));

  const bar = Object.assign(document.createElement("div"), { className: "tickline-replay", role: "group" });
  bar.ariaLabel = "Replay";
  // A sheet that is made in code passes a content security policy, which a style element would not.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(CONTROLS_STYLE);
  const root = bar.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheet];
  root.append(play, slider, time, tick, speed, live, problem);

  const closing = new AbortController();
  const { signal } = closing;
  listenToKeys(replay, slider, signal);
  // The replay waits while the knob is held, or the two would pull against each other.
  let resume = false;
  slider.onpointerdown = () => {
    resume = replay.playing;
    replay.pause();
  };
  const release = () => {
    if (resume && (replay.live || replay.tick < replay.lastTick)) replay.play();
    resume = false;
  };
  for (const name of ["pointerup", "pointercancel"]) addEventListener(name, release, { signal });

  const update = () => {
    const { startTick, lastTick } = replay;
    const clock = `${clockOf(replay, replay.tick)} / ${clockOf(replay, lastTick)}`;
    change(play, { ariaLabel: replay.playing || resume ? "Pause" : "Play" });
    change(slider, { min: String(startTick), max: String(lastTick), value: String(replay.tick), ariaValueText: clock });
    slider.style.setProperty("--played", `${(100 * (replay.tick - startTick)) / Math.max(1, lastTick - startTick)}%`);
    change(time, { textContent: clock });
    change(tick, { textContent: replay.seeking ? "seeking…" : `tick ${replay.tick}` });
    change(speed, { value: String(replay.speed) });
    change(live, { hidden: !replay.live, ariaPressed: String(replay.following) });
    change(problem, { textContent: problemOf(replay) });
    if (!replay.closed) return true;
    closing.abort();
    bar.remove();
    return false;
  };
  update();
  runFrames(update);
  return bar;
}
