import type { Client, Status } from "tickline";
import { byId, element, setText } from "./dom.ts";

const WORDING: Record<Status, [title: string, detail: string]> = {
  connecting: ["Connecting…", "Looking for a room."],
  connected: ["Connected", ""],
  interrupted: ["Connection interrupted", "The server has gone quiet. Waiting for it."],
  reconnecting: ["Reconnecting…", "The connection was lost. Getting back in."],
  closed: ["Disconnected", "You left the room."],
};

interface Watched extends Pick<Client, "status" | "error"> {
  on(name: "status", listener: () => void): void;
}

/** Fills #status. Returns a function that brings it up to date. */
export function createBanner(client: Watched): () => void {
  const banner = byId("status");
  const title = element("strong");
  const detail = element("span", { id: "status-detail" });
  // Without `room`, since a room that is full or gone would only refuse again.
  const anyRoom = new URL(location.href);
  anyRoom.searchParams.delete("room");
  anyRoom.hash = "";
  const rejoin = element("a", { id: "rejoin", className: "button", href: anyRoom.href }, "Join a room");
  banner.replaceChildren(element("div", {}, title, detail), rejoin);

  const update = () => {
    const { status, error } = client;
    if (banner.dataset.status !== status) {
      banner.dataset.status = status;
      banner.hidden = status === "connected";
    }
    setText(title, WORDING[status][0]);
    setText(detail, error?.message || WORDING[status][1]);
  };
  client.on("status", update);
  update();
  return update;
}
