import { replayCompiled } from "tickline/replay";
import { byId, element, setText } from "../common/dom.ts";
import { displayName, type Plaza } from "../plaza/web/game.ts";
import { Labels } from "../plaza/web/labels.ts";
import { createView } from "../plaza/web/view/view.ts";
import { runViewer } from "./page.ts";

const wasm = new URL("plaza.wasm", import.meta.url);
const view = createView(new Labels());
byId("stage").className = "whole";

// The camera trails one person, who is drawn as the player's own avatar would be.
let turn = 0;
const next = element("button", {
  type: "button",
  hidden: true,
  title: "Follow the next person",
  onclick: () => turn++,
});
byId("side").append(next);

runViewer(
  (options) => replayCompiled<Plaza>({ ...options, wasm }),
  ({ avatars }, seconds) => {
    const people = avatars.filter(({ owner }) => owner !== null);
    const followed = people.at(turn % people.length);
    next.hidden = !followed;
    if (followed) setText(next, `Following ${displayName(followed)}`);
    view?.draw(
      avatars.map((avatar) => (avatar === followed ? { ...avatar, mine: true } : avatar)),
      seconds,
    );
  },
);
