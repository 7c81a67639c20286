import { BoxGeometry, ConeGeometry, Group, IcosahedronGeometry, LatheGeometry, type Mesh, Vector2 } from "three";
import { TAU } from "../../../common/maths.ts";
import { Model } from "./model.ts";
import { type Random, seededRandom } from "./random.ts";

const ENVELOPE = [
  [0.5, 1.4],
  [2.4, 4.4],
  [3, 6.2],
  [2.6, 7.9],
  [1.5, 9],
  [0, 9.4],
].map(([radius, height]) => new Vector2(radius, height));

function balloon(colour: number): Mesh {
  const model = new Model();
  const gores = 12;
  for (let gore = 0; gore < gores; gore++) {
    model.add(new LatheGeometry(ENVELOPE, 1, (TAU * gore) / gores, TAU / gores), gore % 2 ? colour : 0xfff6e6);
  }
  model.add(new BoxGeometry(1, 0.8, 1).translate(0, 0.3, 0), 0x8a5f3e);
  return model.build();
}

/** Beyond the fog's reach, so painted in hazy colours of their own. */
function horizon(random: Random): Mesh {
  const model = new Model();
  for (let angle = -1.5; angle < 1.5; angle += 0.15) {
    const height = random.between(26, 58);
    const hill = new ConeGeometry(random.between(70, 110), height, 7, 1, true).rotateY(random.between(0, TAU));
    model.add(hill.translate(0, height / 2 - 4, random.between(-500, -420)).rotateY(angle), 0xc9c4de, 0.65);
  }
  for (let angle = -1.4; angle < 1.4; angle += 0.27) {
    const height = random.between(62, 130);
    for (const puff of [-1, 0, 1]) {
      const cloud = new IcosahedronGeometry(random.between(12, 16) * (puff ? 1 : 1.5)).rotateY(random.between(0, TAU));
      model.add(
        cloud
          .scale(1.7, 0.5, 1)
          .translate(puff * 26, height, -540)
          .rotateY(angle),
        0xffffff,
        0.75,
      );
    }
  }
  return model.build(false);
}

/** Hills, clouds and drifting balloons. */
export class Distance {
  readonly object = new Group();
  private readonly balloons = [0xf05a4a, 0x2fa7c9, 0xf5b431, 0x9a6ae0, 0x35b587, 0xf07fa8].map(balloon);

  constructor() {
    this.object.add(horizon(seededRandom(4669201)), ...this.balloons);
  }

  update(time: number): void {
    this.balloons.forEach((mesh, index) => {
      const x = (index - 2.5) * 44 + 14 * Math.sin(time * 0.04 + index * 2);
      mesh.position.set(x, 19 + (index % 3) * 3 + Math.sin(time * 0.4 + index), -84 - ((index * 29) % 44));
    });
  }
}
