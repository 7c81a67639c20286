import type { Vec2 } from "tickline";
import { TAU } from "../../../common/maths.ts";
import { type Arena, colourOf, type Ship } from "../game.ts";
import { circle, glow, line, type Pen, stroke } from "./shapes.ts";

const MAX_SPARKS = 400;
const TRAIL_SECONDS = 0.4;
const SHOCKWAVE_SECONDS = 0.55;

interface Spark extends Vec2 {
  velocity: Vec2;
  colour: string;
  secondsLeft: number;
}

interface Shockwave extends Vec2 {
  colour: string;
  radius: number;
  born: number;
}

/** What a ship was like a frame ago. */
interface Memory {
  alive: boolean;
  health: number;
  colour: string;
  trail: (Vec2 & { time: number })[];
}

/** Sparks, trails and explosions. The game sends no events: they come from comparing each frame with the last. */
export class Effects {
  /** From 0 to 1: how recently the player's own ship was hit. */
  hurt = 0;
  private time = 0;
  private sparks: Spark[] = [];
  private shockwaves: Shockwave[] = [];
  private ships = new Map<number, Memory>();
  private beamIds = new Set<number>();

  update({ ships, beams }: Arena["world"], seconds: number): void {
    this.time += seconds;
    this.hurt = Math.max(0, this.hurt - 3 * seconds);
    const drag = Math.exp(-4 * seconds);
    for (const spark of this.sparks) {
      spark.x += spark.velocity.x * seconds;
      spark.y += spark.velocity.y * seconds;
      spark.velocity.x *= drag;
      spark.velocity.y *= drag;
      spark.secondsLeft -= seconds;
    }
    this.sparks = this.sparks.filter((spark) => spark.secondsLeft > 0);
    this.shockwaves = this.shockwaves.filter((wave) => this.time - wave.born < SHOCKWAVE_SECONDS);

    for (const beam of beams) {
      if (!this.beamIds.has(beam.id)) this.burst(beam.to, colourOf(beam), beam.hit ? 14 : 6, 11);
    }
    this.beamIds = new Set(beams.map((beam) => beam.id));
    this.ships = new Map(ships.map((ship) => [ship.id, this.observe(ship)]));
  }

  clear(): void {
    this.sparks = [];
    this.shockwaves = [];
    for (const ship of this.ships.values()) ship.trail = [];
  }

  draw(pen: Pen): void {
    for (const { trail, colour } of this.ships.values()) {
      for (let index = 1; index < trail.length; index++) {
        const fresh = 1 - (this.time - trail[index].time) / TRAIL_SECONDS;
        line(pen, trail[index - 1], trail[index]);
        stroke(pen, colour, 0.5 * fresh, 0.4 * fresh);
      }
    }
    for (const wave of this.shockwaves) {
      const left = 1 - (this.time - wave.born) / SHOCKWAVE_SECONDS;
      glow(pen, wave, wave.radius * 1.4, wave.colour, left);
      circle(pen, wave, wave.radius * (1 - left ** 3));
      stroke(pen, wave.colour, 0.3 * left, left);
    }
    for (const spark of this.sparks) {
      line(pen, spark, { x: spark.x - spark.velocity.x * 0.05, y: spark.y - spark.velocity.y * 0.05 });
      stroke(pen, spark.colour, 0.1, Math.min(1, spark.secondsLeft * 4));
    }
  }

  private observe(ship: Ship): Memory {
    const before = this.ships.get(ship.id);
    const { x, y } = ship.position;
    const alive = ship.respawn === 0;
    const colour = colourOf(ship);
    if (alive !== (before?.alive ?? false)) {
      this.shockwaves.push({ x, y, colour, radius: alive ? 2.2 : 4.5, born: this.time });
      if (!alive) this.burst(ship.position, colour, 44, 20);
    }
    if (ship.mine && before && ship.health < before.health) this.hurt = 1;
    const trail = before?.alive ? before.trail.filter(({ time }) => this.time - time < TRAIL_SECONDS) : [];
    // Time stands still in a paused replay.
    if (alive && trail.at(-1)?.time !== this.time) trail.push({ x, y, time: this.time });
    return { alive, health: ship.health, colour, trail };
  }

  private burst({ x, y }: Vec2, colour: string, count: number, topSpeed: number): void {
    for (let index = 0; index < count && this.sparks.length < MAX_SPARKS; index++) {
      const angle = TAU * Math.random();
      const speed = topSpeed * (0.25 + 0.75 * Math.random());
      const velocity = { x: speed * Math.cos(angle), y: speed * Math.sin(angle) };
      this.sparks.push({
        x,
        y,
        velocity,
        colour: index % 3 ? colour : "#fff",
        secondsLeft: 0.25 + 0.4 * Math.random(),
      });
    }
  }
}
