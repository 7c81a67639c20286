import {
  type BufferGeometry,
  DynamicDrawUsage,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  type Material,
  Mesh,
} from "three";
import { MAX_BOTS, MAX_PLAYERS } from "../game.ts";
import type { Outfit } from "../outfits.ts";

const CAPACITY = MAX_PLAYERS + MAX_BOTS;
const FLOATS = 11;

export interface Pose {
  x: number;
  z: number;
  yaw: number;
  size: number;
  stridePhase: number;
  /** From 0 to 1, so that animations blend. */
  walking: number;
  waving: number;
  clock: number;
}

/** Any number of figures in one draw call. Refilled every frame. */
export class FigureBatch {
  readonly mesh: Mesh;
  private readonly geometry = new InstancedBufferGeometry();
  private readonly instances = new InstancedInterleavedBuffer(new Float32Array(CAPACITY * FLOATS), FLOATS);

  constructor(figure: BufferGeometry, material: Material) {
    this.instances.setUsage(DynamicDrawUsage);
    this.geometry.setIndex(figure.index);
    for (const [name, attribute] of Object.entries(figure.attributes)) this.geometry.setAttribute(name, attribute);
    this.geometry.setAttribute("place", new InterleavedBufferAttribute(this.instances, 4, 0));
    this.geometry.setAttribute("gait", new InterleavedBufferAttribute(this.instances, 4, 4));
    this.geometry.setAttribute("outfit", new InterleavedBufferAttribute(this.instances, 3, 8));
    this.mesh = new Mesh(this.geometry, material);
    this.mesh.frustumCulled = false;
    this.clear();
  }

  clear(): void {
    this.geometry.instanceCount = 0;
    this.instances.needsUpdate = true;
  }

  add({ x, z, yaw, size, stridePhase, walking, waving, clock }: Pose, { shirt, skin, hair }: Outfit): void {
    if (this.geometry.instanceCount === CAPACITY) return;
    const offset = FLOATS * this.geometry.instanceCount++;
    this.instances.set([x, z, yaw, size, stridePhase, walking, waving, clock, shirt, skin, hair], offset);
  }
}
