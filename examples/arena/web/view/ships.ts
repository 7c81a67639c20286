import { BEAM_TICKS, type Beam, colourOf, MAX_HEALTH, SHIP_RADIUS, type Ship, shipName } from "../game.ts";
import { circle, fill, glow, line, type Pen, stroke } from "./shapes.ts";
import type { Viewport } from "./viewport.ts";

const HULL = new Path2D("M.95 0L-.1 .36L-.62 .68L-.42 .2L-.55 0L-.42 -.2L-.62 -.68L-.1 -.36Z");
const SHADED_SIDE = new Path2D("M.95 0L-.1 .36L-.62 .68L-.42 .2L-.55 0Z");
const COCKPIT = new Path2D("M.42 0L0 .14L-.16 0L0 -.14Z");

export function drawShip(pen: Pen, ship: Ship): void {
  const colour = colourOf(ship);
  glow(pen, ship.position, 2.8, colour, 0.5);
  // The outline of what beams hit.
  circle(pen, ship.position, SHIP_RADIUS);
  stroke(pen, colour, 0.05, 0.4);
  pen.save();
  pen.translate(ship.position.x, ship.position.y);
  pen.rotate(ship.aim);
  if (ship.mine) {
    pen.setLineDash([0.12, 0.4]);
    line(pen, { x: 1.5, y: 0 }, { x: 5.5, y: 0 });
    stroke(pen, colour, 0.08, ship.cooldown > 0 ? 0.25 : 0.7);
  }
  pen.fillStyle = colour;
  pen.fill(HULL);
  pen.fillStyle = "rgb(10 13 28 / 30%)";
  pen.fill(SHADED_SIDE);
  pen.fillStyle = "#fff";
  pen.fill(COCKPIT);
  pen.restore();
}

/** Name and health, drawn in CSS pixels so that they stay upright and legible at any scale. */
export function drawTag(pen: Pen, ship: Ship, { transform, density, pixelsPerMetre }: Viewport): void {
  const { x, y } = transform.transformPoint(ship.position);
  // Below the ship where the top of the canvas would cut it off.
  const clearance = 1.1 * pixelsPerMetre;
  const above = y - clearance > 22 * density;
  pen.setTransform(density, 0, 0, density, x, above ? y - clearance : y + clearance + 20 * density);
  pen.font = "600 11px system-ui, sans-serif";
  pen.textAlign = "center";
  pen.fillStyle = ship.mine ? "#fff" : "#b9c2de";
  pen.fillText(shipName(ship), 0, -9);
  for (let pip = 0; pip < MAX_HEALTH; pip++) {
    pen.fillStyle = pip < ship.health ? colourOf(ship) : "rgb(255 255 255 / 16%)";
    pen.fillRect((pip - MAX_HEALTH / 2) * 10 + 1, -5, 8, 3);
  }
}

export function drawBeam(pen: Pen, beam: Beam): void {
  const strength = Math.min(1, beam.life / BEAM_TICKS);
  if (strength <= 0) return;
  const colour = colourOf(beam);
  line(pen, beam.from, beam.to);
  stroke(pen, colour, 0.7 * strength, 0.16 * strength);
  stroke(pen, colour, 0.26 * strength, 0.8 * strength);
  stroke(pen, "#fff", 0.08 * strength, strength);
  glow(pen, beam.from, 1.6, colour, strength);
  glow(pen, beam.to, beam.hit ? 3 : 1.4, colour, strength);
  circle(pen, beam.to, 0.2 * strength);
  fill(pen, "#fff");
}
