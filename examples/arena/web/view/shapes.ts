import type { Vec2 } from "tickline";
import { context2d, element } from "../../../common/dom.ts";
import { TAU } from "../../../common/maths.ts";

export type Pen = CanvasRenderingContext2D;

export function circle(pen: Pen, { x, y }: Vec2, radius: number): void {
  pen.beginPath();
  pen.arc(x, y, Math.max(0, radius), 0, TAU);
}

export function line(pen: Pen, from: Vec2, to: Vec2): void {
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.lineTo(to.x, to.y);
}

export function stroke(pen: Pen, colour: string, width: number, alpha = 1): void {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.globalAlpha = alpha;
  pen.stroke();
  pen.globalAlpha = 1;
}

export function fill(pen: Pen, paint: string | CanvasGradient): void {
  pen.fillStyle = paint;
  pen.fill();
}

const glows = new Map<string, HTMLCanvasElement>();

function paintGlow(colour: string): HTMLCanvasElement {
  const pen = context2d(element("canvas", { width: 64, height: 64 }));
  const falloff = pen.createRadialGradient(32, 32, 0, 32, 32, 32);
  for (let step = 0; step <= 8; step++) falloff.addColorStop(step / 8, `rgb(0 0 0 / ${(1 - step / 8) ** 2})`);
  pen.rect(0, 0, 64, 64);
  fill(pen, falloff);
  pen.globalCompositeOperation = "source-in";
  fill(pen, colour);
  glows.set(colour, pen.canvas);
  return pen.canvas;
}

/** A soft light, from a sprite because `shadowBlur` is too slow for every frame. */
export function glow(pen: Pen, { x, y }: Vec2, radius: number, colour: string, alpha: number): void {
  pen.globalAlpha = alpha;
  pen.drawImage(glows.get(colour) ?? paintGlow(colour), x - radius, y - radius, 2 * radius, 2 * radius);
  pen.globalAlpha = 1;
}
