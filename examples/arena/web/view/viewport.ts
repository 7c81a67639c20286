import type { Vec2 } from "tickline";
import { WALL } from "../game.ts";

const MARGIN_METRES = 0.8;

/** Fits the whole arena in the canvas, turned by a quarter on an upright screen. */
export class Viewport {
  /** From metres to canvas pixels. */
  transform = new DOMMatrix();
  /** Canvas pixels per CSS pixel. */
  density = 1;
  pixelsPerMetre = 1;
  private turned = false;

  constructor(readonly canvas: HTMLCanvasElement) {}

  /** Follows the canvas's size on the page. Returns whether that changed. */
  fit(): boolean {
    const { canvas } = this;
    this.density = Math.min(2, devicePixelRatio);
    const width = Math.max(1, Math.round(canvas.clientWidth * this.density));
    const height = Math.max(1, Math.round(canvas.clientHeight * this.density));
    if (width === canvas.width && height === canvas.height && !this.transform.isIdentity) return false;
    canvas.width = width;
    canvas.height = height;
    this.turned = height > width;
    const along = Math.max(width, height) / (WALL.x + MARGIN_METRES);
    const across = Math.min(width, height) / (WALL.y + MARGIN_METRES);
    this.pixelsPerMetre = Math.min(along, across) / 2;
    this.transform = new DOMMatrix()
      .translate(width / 2, height / 2)
      .rotate(this.turned ? 90 : 0)
      .scale(this.pixelsPerMetre);
    return true;
  }

  /** From a pointer event's coordinates. */
  toWorldPoint({ x, y }: Vec2): Vec2 {
    const { left, top } = this.canvas.getBoundingClientRect();
    return this.transform.inverse().transformPoint({ x: (x - left) * this.density, y: (y - top) * this.density });
  }

  toWorldDirection({ x, y }: Vec2): Vec2 {
    return this.turned ? { x: y, y: -x } : { x, y };
  }
}
