import type { Vec2 } from "tickline";

/** Whether a key press is meant for the focused control rather than the game. */
export function belongsToControl({ target, code }: KeyboardEvent): boolean {
  if (target instanceof HTMLInputElement) return target.type !== "range" || code.startsWith("Arrow");
  const activates = code === "Space" || code.endsWith("Enter");
  return activates && target instanceof Element && target.matches("button, summary, a");
}

/** Keys by their place on the keyboard, so that WASD works on any layout. */
export class Keyboard {
  private readonly held = new Set<string>();
  /** Pressed since the last frame: a tap may start and end between two frames. */
  private readonly tapped = new Set<string>();

  constructor() {
    addEventListener("keydown", (event) => {
      // macOS sends no keyup for keys released while Command is down.
      if (event.metaKey) this.releaseAll();
      if (event.ctrlKey || event.metaKey || event.altKey || belongsToControl(event)) return;
      if (event.code === "Space" || event.code.startsWith("Arrow")) event.preventDefault();
      this.held.add(event.code);
      if (!event.repeat) this.tapped.add(event.code);
    });
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => this.releaseAll());
    addEventListener("focusin", ({ target }) => {
      if (target instanceof HTMLInputElement && target.type !== "range") this.releaseAll();
    });
  }

  isDown(...codes: string[]): boolean {
    return codes.some((code) => this.held.has(code) || this.tapped.has(code));
  }

  /** WASD and the arrows; +y is down the screen. */
  direction(): Vec2 {
    return {
      x: Number(this.isDown("KeyD", "ArrowRight")) - Number(this.isDown("KeyA", "ArrowLeft")),
      y: Number(this.isDown("KeyS", "ArrowDown")) - Number(this.isDown("KeyW", "ArrowUp")),
    };
  }

  endFrame(): void {
    this.tapped.clear();
  }

  private releaseAll(): void {
    this.held.clear();
    this.tapped.clear();
  }
}
