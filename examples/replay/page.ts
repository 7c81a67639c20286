import { type Replay, type ReplayOptions, replayControls } from "tickline/replay";
import { byId, setText } from "../common/dom.ts";

const SITE = new URL("../..", location.href);
const asked = new URLSearchParams(location.search);

export type Draw<State> = (state: State, seconds: number, replay: Replay<State>) => void;

/** On this site's server, unless `?relay=` names another. */
function addressOf(id: string): URL {
  return new URL(`v1/logs/${encodeURIComponent(id)}`, asked.get("relay")?.replace(/\/*$/, "/") || SITE);
}

/** Keeps the address, and the links to the other games' viewers, on the log that was chosen. */
function rememberId(id: string): void {
  if (id) asked.set("log", id);
  else asked.delete("log");
  const search = String(asked) && `?${asked}`;
  history.replaceState(null, "", location.pathname + search);
  for (const link of document.querySelectorAll<HTMLAnchorElement>("#chooser nav a")) {
    link.search = search;
    link.ariaCurrent = link.pathname === location.pathname.replace(/index\.html$/, "") ? "page" : null;
  }
}

/** Runs the choice of a log, the frame loop and the controls. */
export function runViewer<State>(open: (options: ReplayOptions) => Promise<Replay<State>>, draw: Draw<State>): void {
  const chooser = byId<HTMLFormElement>("chooser");
  const [idField, tokenField, fileField] = ["log-id", "token", "file"].map((id) => byId<HTMLInputElement>(id));
  // For tests and the browser's console.
  const exposed = { replay: null as Replay<State> | null, state: null as State | null, tick: -1 };
  Object.assign(window, { tickline: exposed });
  let attempts = 0;

  const showChooser = (visible: boolean) => {
    chooser.hidden = !visible;
    byId("another").hidden = !exposed.replay;
  };

  const start = (replay: Replay<State>) => {
    exposed.replay?.close();
    exposed.replay = replay;
    const controls = replayControls(replay);
    controls.classList.add("panel");
    document.body.append(controls);
    if (replay.live) replay.follow();
    else replay.play();
    replay.run((state, seconds) => {
      Object.assign(exposed, { state, tick: replay.tick });
      draw(state, seconds, replay);
    });
  };

  const watch = async (choose: () => ReplayOptions) => {
    const attempt = ++attempts;
    setText(byId("message"), "Loading…");
    showChooser(true);
    try {
      const replay = await open(choose());
      if (attempt !== attempts) return replay.close();
      start(replay);
      setText(byId("message"), "");
      showChooser(false);
    } catch (error) {
      if (attempt !== attempts) return;
      const { code, message } = error as { code?: string; message: string };
      const refused = code === "unauthorized" && tokenField.value;
      setText(byId("message"), refused ? "The server does not take that token." : `Can't open it: ${message}.`);
      // A link could name any server, and so fish for this one's token.
      if (code !== "unauthorized" || asked.get("relay")) return;
      byId("token-row").hidden = false;
      tokenField.focus();
    }
  };

  const watchId = () => {
    const id = idField.value.trim();
    rememberId(id);
    void watch(() => ({ log: addressOf(id), adminToken: tokenField.value.trim() }));
  };
  const watchFile = (file: File | undefined) => {
    if (!file) return;
    rememberId("");
    void watch(() => ({ log: file }));
  };

  chooser.addEventListener("submit", (event) => {
    event.preventDefault();
    watchId();
  });
  fileField.addEventListener("change", () => {
    watchFile(fileField.files?.[0]);
    fileField.value = "";
  });
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    watchFile(event.dataTransfer?.files[0]);
  });
  byId("another").addEventListener("click", () => showChooser(chooser.hidden));

  idField.value = asked.get("log") ?? "";
  rememberId(idField.value);
  showChooser(true);
  if (idField.value) watchId();
}

/** For a view whose effects come from comparing each frame with the last: whether a seek lies between the two. */
export function watchForJumps(): (replay: Replay) => boolean {
  let last = { replay: null as Replay | null, tick: 0 };
  return (replay) => {
    const moved = replay.tick - last.tick;
    const jumped = replay !== last.replay || moved < 0 || moved > (Math.max(1, replay.speed) * replay.tickRate) / 2;
    last = { replay, tick: replay.tick };
    return jumped;
  };
}
