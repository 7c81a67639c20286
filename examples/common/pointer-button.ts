/** Holding the main button, or a finger, on an element. */
export class PointerButton {
  private held = false;
  private tapped = false;

  constructor(target: HTMLElement) {
    target.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.held = true;
      this.tapped = true;
      target.setPointerCapture(event.pointerId);
    });
    const release = () => {
      this.held = false;
    };
    target.addEventListener("pointerup", release);
    target.addEventListener("pointercancel", release);
    addEventListener("blur", release);
  }

  /** Call once a frame. A click that began and ended since the last call counts for this one. */
  read(): boolean {
    const down = this.held || this.tapped;
    this.tapped = false;
    return down;
  }
}
