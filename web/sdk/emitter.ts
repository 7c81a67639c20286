import { listOf, report, show } from "./common.ts";
import { TicklineError } from "./types.ts";

type Listener = (event: never) => void;

/** Holds events until `dispatch`, so that listeners never run inside the module, or inside each other. */
export class Emitter<EventOf> {
  private readonly listeners: Map<string, Set<Listener>>;
  private readonly waiting: [name: string, event: unknown][] = [];
  private dispatching = false;

  constructor(names: (keyof EventOf & string)[]) {
    this.listeners = new Map(names.map((name) => [name, new Set()]));
  }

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

  hasListeners(name: keyof EventOf & string): boolean {
    return (this.listeners.get(name) as Set<Listener>).size > 0;
  }

  queue<Name extends keyof EventOf & string>(name: Name, event: EventOf[Name]): void {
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
