import type { Vec2 } from "tickline";
import { element } from "./dom.ts";
import { CENTRED, withDeadZone } from "./stick.ts";

const TRAVEL_PIXELS = 44;

/** A joystick that centres itself wherever a finger lands in its zone. */
export class TouchStick {
  value: Vec2 = CENTRED;
  private readonly knob = element("div", { className: "stick-knob" });
  private readonly base = element("div", { className: "stick-base" }, this.knob);
  private finger: { id: number; x: number; y: number } | null = null;

  constructor(private readonly zone: HTMLElement) {
    zone.append(this.base);
    zone.addEventListener("pointerdown", (event) => this.grab(event));
    zone.addEventListener("pointermove", (event) => this.drag(event));
    for (const name of ["pointerup", "pointercancel"] as const) {
      zone.addEventListener(name, (event) => {
        if (event.pointerId === this.finger?.id) this.release();
      });
    }
    addEventListener("blur", () => this.release());
  }

  private grab({ pointerId, clientX, clientY }: PointerEvent): void {
    if (this.finger) return;
    this.finger = { id: pointerId, x: clientX, y: clientY };
    this.zone.setPointerCapture(pointerId);
    const { left, top, width, height } = this.base.getBoundingClientRect();
    this.base.style.translate = `${clientX - left - width / 2}px ${clientY - top - height / 2}px`;
  }

  private drag({ pointerId, clientX, clientY }: PointerEvent): void {
    if (pointerId !== this.finger?.id) return;
    const x = clientX - this.finger.x;
    const y = clientY - this.finger.y;
    const length = Math.max(TRAVEL_PIXELS, Math.hypot(x, y));
    this.value = withDeadZone(x / length, y / length);
    this.knob.style.translate = `${(x / length) * TRAVEL_PIXELS}px ${(y / length) * TRAVEL_PIXELS}px`;
  }

  private release(): void {
    this.finger = null;
    this.value = CENTRED;
    this.base.style.translate = "";
    this.knob.style.translate = "";
  }
}
