import { context2d } from "../../../common/dom.ts";
import { type Arena, WALL } from "../game.ts";
import { Effects } from "./effects.ts";
import { paintFloor } from "./floor.ts";
import { stroke } from "./shapes.ts";
import { drawBeam, drawShip, drawTag } from "./ships.ts";
import type { Viewport } from "./viewport.ts";

const WALL_OUTLINE = new Path2D();
WALL_OUTLINE.rect(-WALL.x, -WALL.y, 2 * WALL.x, 2 * WALL.y);

/** `jumped` says that the world does not follow from the last one, as after a seek in a replay. */
export function createView(viewport: Viewport): (world: Arena["world"], seconds: number, jumped?: boolean) => void {
  const pen = context2d(viewport.canvas, false);
  const effects = new Effects();
  let floor: HTMLCanvasElement | undefined;
  let paintedPillars = "";

  return (world, seconds, jumped = false) => {
    const pillars = JSON.stringify(world.pillars);
    if (viewport.fit() || !floor || pillars !== paintedPillars) {
      floor = paintFloor(viewport, world.pillars);
      paintedPillars = pillars;
    }
    effects.update(world, seconds);
    if (jumped) effects.clear();

    pen.resetTransform();
    pen.drawImage(floor, 0, 0);
    pen.setTransform(viewport.transform);
    pen.globalCompositeOperation = "lighter";
    pen.save();
    pen.clip(WALL_OUTLINE);
    effects.draw(pen);
    // The player's ship is drawn ahead of the server, so its beams would otherwise start behind it.
    const own = world.ships.find((ship) => ship.mine && ship.respawn === 0);
    for (const beam of world.beams) drawBeam(pen, beam.mine && own ? { ...beam, from: own.position } : beam);
    pen.restore();
    if (effects.hurt > 0) {
      pen.beginPath();
      pen.roundRect(-WALL.x, -WALL.y, 2 * WALL.x, 2 * WALL.y, 0.7);
      for (const width of [1.4, 0.8, 0.3]) stroke(pen, "#ff2846", width, 0.4 * effects.hurt);
    }
    pen.globalCompositeOperation = "source-over";
    const alive = world.ships.filter((ship) => ship.respawn === 0);
    for (const ship of alive) drawShip(pen, ship);
    for (const ship of alive) drawTag(pen, ship, viewport);
  };
}
