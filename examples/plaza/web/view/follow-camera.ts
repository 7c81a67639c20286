import { Frustum, MathUtils, Matrix4, PerspectiveCamera, Sphere, Vector3 } from "three";
import type { Vec2, Vec3 } from "tickline";
import { approach, clamp } from "../../../common/maths.ts";

const BEHIND_METRES = 25;
const ABOVE_METRES = 11.5;
/** A jump this long is a new seat, not a walk. */
const CUT_METRES = 12;

/** Trails the player from the south, far enough back to show the neighbours on every side. */
export class FollowCamera {
  readonly camera = new PerspectiveCamera(55, 1, 2, 1000);
  readonly focus = new Vector3();
  private readonly frustum = new Frustum();
  private readonly worldToClip = new Matrix4();
  private readonly scratch = new Sphere();
  private width = 1;
  private height = 1;
  private zoom = 1;
  private wantedZoom = 1;

  constructor(canvas: HTMLElement) {
    const onWheel = ({ deltaY }: WheelEvent) => {
      this.wantedZoom = clamp(this.wantedZoom * 1.1 ** clamp(deltaY / 50, -1, 1), 0.35, 2.2);
    };
    canvas.addEventListener("wheel", onWheel, { passive: true });
  }

  resize(width: number, height: number): void {
    this.width = width;
    this.height = height;
    this.camera.aspect = width / height;
    // An upright phone needs a wider lens to show anyone to the sides.
    this.camera.fov = clamp(56 / this.camera.aspect ** 0.4, 56, 76);
    this.camera.updateProjectionMatrix();
  }

  follow(target: Vec3 | undefined, seconds: number): void {
    const { camera, focus } = this;
    if (target) {
      const cut = Math.hypot(target.x - focus.x, target.z - focus.z) > CUT_METRES;
      focus.x = cut ? target.x : approach(focus.x, target.x, 5, seconds);
      focus.z = cut ? target.z : approach(focus.z, target.z, 5, seconds);
    }
    this.zoom = approach(this.zoom, this.wantedZoom, 10, seconds);
    const upright = clamp(1 - camera.aspect, 0, 0.6);
    const reach = this.zoom * (1 + 0.4 * upright);
    camera.position.set(focus.x, ABOVE_METRES * reach * (1 + 0.6 * upright), focus.z + BEHIND_METRES * reach);
    // Aimed over the player's head, to keep the skyline in the picture.
    camera.rotation.x = -MathUtils.degToRad(17 + 12 * upright);
    camera.updateMatrixWorld();
    this.worldToClip.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
    this.frustum.setFromProjectionMatrix(this.worldToClip);
  }

  sees(centre: Vector3, radius: number): boolean {
    return this.frustum.intersectsSphere(this.scratch.set(centre, radius));
  }

  toPixels(point: Vector3): Vec2 {
    const { x, y } = this.scratch.center.copy(point).applyMatrix4(this.worldToClip);
    return { x: ((1 + x) * this.width) / 2, y: ((1 - y) * this.height) / 2 };
  }
}
