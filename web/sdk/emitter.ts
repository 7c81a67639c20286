import { listOf, report, show } from "./common.ts";
import { type AnyGame, type Events, TicklineError } from "./types.ts";

type EventOf = Events<AnyGame>;
type Listener = (event: never) => void;

/** Holds events until `dispatch`, so that listeners never run inside the module, or inside each other. */
export class Emitter {
  private readonly listeners = new Map<string, Set<Listener>>([
    ["status", new Set()],
    ["joined", new Set()],
    ["message", new Set()],
    ["enter", new Set()],
    ["leave", new Set()],
  ]);
  private readonly waiting: [name: string, event: unknown][] = [];
  private dispatching = false;

  on(name: string, listener: Listener): () => void {
    const listeners = this.listeners.get(name);
    if (!listeners) {
      const known = listOf([...this.listeners.keys()]);
      throw new TicklineError("bad_option", `there is no event ${show(name)}; there are ${known}`);
    }
    if (typeof listener !== "function") {
      throw new TicklineError("bad_option", `a listener must be a function, not ${show(listener)}`);
    }
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  hasListeners(name: keyof EventOf): boolean {
    return (this.listeners.get(name) as Set<Listener>).size > 0;
  }

  queue<Name extends keyof EventOf>(name: Name, event: EventOf[Name]): void {
    this.waiting.push([name, event]);
  }

  dispatch(): void {
    if (this.dispatching) return;
    this.dispatching = true;
    for (const [name, event] of this.waiting) {
      const listeners = this.listeners.get(name) as Set<Listener>;
      for (const listener of [...listeners]) {
        try {
          if (listeners.has(listener)) listener(event as never);
        } catch (error) {
          report(error);
        }
      }
    }
    this.waiting.length = 0;
    this.dispatching = false;
  }
}
