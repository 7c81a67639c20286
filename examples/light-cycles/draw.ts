import { type Burst, HEIGHT, placeOf, STEPS, type State, WIDTH } from "./game.ts";

export const colourOf = (seat: number) => `hsl(${185 + seat * 137} 100% 62%)`;
let sparks: { cell: number; seat: number; angle: number; born: number }[] = [];

export function burst({ seat, cells }: Burst): void {
  // Only `draw` puts sparks out, and a hidden tab never draws.
  if (document.hidden) return;
  const spots = [...cells, ...Array(16).fill(cells[0])];
  sparks.push(...spots.map((cell) => ({ cell, seat, angle: 7 * Math.random(), born: performance.now() })));
}

/** `fraction` is how far the heads have come into their cells. */
export function draw(canvas: HTMLCanvasElement, { cycles, orbs }: State, fraction: number, own: number | null): void {
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  const [now, scale] = [performance.now(), Math.ceil((canvas.clientWidth * devicePixelRatio) / (WIDTH - 1))];
  Object.assign(canvas, { width: scale * (WIDTH - 1), height: scale * (HEIGHT - 1) });
  Object.assign(pen, { lineCap: "round", lineJoin: "round", globalCompositeOperation: "lighter" }).scale(scale, scale);
  const glow = (points: (readonly number[])[], colour: string, width: number, strength = 1) => {
    // A line of no length would not be drawn.
    const path = new Path2D(`M${points.join(" ")}h.01`);
    for (const spread of [4, 2.2, 1]) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: width * spread, globalAlpha: strength / spread ** 2 });
      pen.stroke(path);
    }
  };
  for (const orb of orbs) glow([placeOf(orb)], "#ffd95e", 0.7 + 0.12 * Math.sin(now / 150));
  const between = (from: number, to: number) => placeOf(from).map((at, i) => at + (placeOf(to)[i] - at) * fraction);
  for (const { seat, trail, length, heading, wait } of cycles) {
    const head = between(trail[1] ?? trail[0], trail[0]);
    // A parked cycle shows where it will go.
    const body: (readonly number[])[] = (wait ? [trail[0] + 2 * STEPS[heading]] : trail.slice(1)).map(placeOf);
    if (trail.length > length) body[length - 1] = between(trail[length], trail[length - 1]);
    glow([head, ...body], colourOf(seat), 0.4);
    glow([head], seat === own ? "#fff" : colourOf(seat), 0.75);
    if (wait && seat === own) glow([head], colourOf(seat), (wait - fraction) / 8, 0.4);
  }
  sparks = sparks.filter(({ born }) => now - born < 700);
  for (const { cell, seat, angle, born } of sparks) {
    const [[x, y], age] = [placeOf(cell), (now - born) / 700];
    glow([[x + 3 * age * Math.cos(angle), y + 3 * age * Math.sin(angle)]], colourOf(seat), 0.3, 1 - age);
  }
}
