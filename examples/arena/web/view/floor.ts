import { context2d, element } from "../../../common/dom.ts";
import { TAU } from "../../../common/maths.ts";
import { type Pillar, WALL } from "../game.ts";
import { circle, fill, glow, line, type Pen, stroke } from "./shapes.ts";
import type { Viewport } from "./viewport.ts";

/** The page's background, so that the canvas has no visible edge. */
const NIGHT = "#0a0d1c";
const NEON = "#5b8cff";
const CENTRE = { x: 0, y: 0 };

function markings(pen: Pen): void {
  for (let at = -24; at <= 24; at += 2) {
    const alpha = at % 8 === 0 ? 0.2 : 0.08;
    line(pen, { x: at, y: -WALL.y }, { x: at, y: WALL.y });
    stroke(pen, NEON, 0.05, alpha);
    line(pen, { x: -WALL.x, y: at }, { x: WALL.x, y: at });
    stroke(pen, NEON, 0.05, alpha);
  }
  for (const centre of [CENTRE, { x: -WALL.x, y: 0 }, { x: WALL.x, y: 0 }]) {
    circle(pen, centre, 6);
    stroke(pen, NEON, 0.1, 0.25);
    pen.setLineDash([0.1, (TAU * 5.5) / 60 - 0.1]);
    circle(pen, centre, 5.5);
    stroke(pen, NEON, 0.4, 0.22);
    pen.setLineDash([]);
  }
}

function pillar(pen: Pen, { centre, radius }: Pillar): void {
  glow(pen, centre, radius * 2.6, NEON, 0.7);
  const face = pen.createLinearGradient(centre.x - radius, centre.y - radius, centre.x + radius, centre.y + radius);
  face.addColorStop(0, "#34427f");
  face.addColorStop(1, "#121733");
  circle(pen, centre, radius);
  fill(pen, face);
  stroke(pen, "#8fb0ff", 0.1);
  circle(pen, centre, radius * 0.66);
  fill(pen, "#0e1229");
  const arc = (TAU * radius * 0.66) / 6;
  pen.setLineDash([arc * 0.7, arc * 0.3]);
  stroke(pen, NEON, 0.12, 0.8);
  pen.setLineDash([]);
  glow(pen, centre, radius * 0.55, "#a9c4ff", 0.9);
}

/** Everything that stands still, painted once for each canvas size. */
export function paintFloor({ canvas, transform }: Viewport, pillars: Pillar[]): HTMLCanvasElement {
  const pen = context2d(element("canvas", { width: canvas.width, height: canvas.height }), false);
  pen.rect(0, 0, canvas.width, canvas.height);
  fill(pen, NIGHT);
  pen.setTransform(transform);
  const outline = () => {
    pen.beginPath();
    pen.roundRect(-WALL.x, -WALL.y, 2 * WALL.x, 2 * WALL.y, 0.7);
  };
  const light = pen.createRadialGradient(0, 0, 0, 0, 0, WALL.x * 1.2);
  light.addColorStop(0, "#19204a");
  light.addColorStop(1, "#0c1026");
  outline();
  fill(pen, light);
  pen.save();
  pen.clip();
  markings(pen);
  pen.restore();
  outline();
  for (let width = 1.4; width > 0.1; width -= 0.15) stroke(pen, NEON, width, 0.035);
  stroke(pen, "#8fb0ff", 0.1);
  for (const each of pillars) pillar(pen, each);
  return pen.canvas;
}
