import { Group, Mesh, MeshBasicMaterial, RingGeometry, Vector3 } from "three";
import { approach, TAU } from "../../../common/maths.ts";
import type { Avatar } from "../game.ts";
import type { Sighting } from "../labels.ts";
import { OWN_COLOUR, outfit } from "../outfits.ts";
import { detailedFigure, FIGURE_HEIGHT, simpleFigure } from "./figure.ts";
import { FigureBatch, type Pose } from "./figure-batch.ts";
import { figureMaterial, shadowMaterial } from "./figure-materials.ts";
import type { FollowCamera } from "./follow-camera.ts";

/** A little larger than life, to read well from a camera that shows 20 m all round. */
const SIZE = 1.15;
const STRIDES_PER_SECOND = 2;

function animate(pose: Pose, { position, rotation, animation }: Avatar, seconds: number): void {
  // The animation state says "wave" even on the move, so the legs go by the distance covered too.
  const moving = animation.startsWith("walk") || Math.hypot(position.x - pose.x, position.z - pose.z) > 2 * seconds;
  const turn = 2 * Math.atan2(rotation.y, rotation.w) - pose.yaw;
  pose.x = position.x;
  pose.z = position.z;
  pose.yaw += approach(0, turn - TAU * Math.round(turn / TAU), 22, seconds);
  pose.size = approach(pose.size, SIZE, 10, seconds);
  pose.walking = approach(pose.walking, Number(moving), 14, seconds);
  pose.waving = approach(pose.waving, Number(animation === "wave"), 14, seconds);
  pose.stridePhase = (pose.stridePhase + TAU * STRIDES_PER_SECOND * seconds) % TAU;
  pose.clock = (pose.clock + seconds) % TAU;
}

function firstPose({ id, position, rotation }: Avatar): Pose {
  const yaw = 2 * Math.atan2(rotation.y, rotation.w);
  return { x: position.x, z: position.z, yaw, size: 0.3, stridePhase: id, walking: 0, waving: 0, clock: id };
}

/** Draws every avatar in three calls: near figures, far figures and shadows. */
export class Crowd {
  readonly object = new Group();
  private readonly near = new FigureBatch(detailedFigure(), figureMaterial());
  private readonly far = new FigureBatch(simpleFigure(), figureMaterial());
  private readonly shadows: FigureBatch;
  private readonly ownRing = new Mesh(
    new RingGeometry(1, 1.2, 40).rotateX(-Math.PI / 2),
    new MeshBasicMaterial({ color: OWN_COLOUR, depthWrite: false }),
  );
  private readonly detailedCount: number;
  private readonly shadowCount: number;
  private poses = new Map<number, Pose>();

  constructor(software: boolean) {
    this.detailedCount = software ? 24 : 160;
    this.shadowCount = software ? 64 : Number.POSITIVE_INFINITY;
    this.shadows = new FigureBatch(software ? simpleFigure() : detailedFigure(), shadowMaterial());
    this.object.add(this.near.mesh, this.far.mesh, this.shadows.mesh, this.ownRing);
  }

  /** Returns the avatars that are in sight. */
  update(avatars: Avatar[], camera: FollowCamera, seconds: number): Sighting[] {
    const poses = new Map<number, Pose>();
    const visible: (Sighting & { pose: Pose })[] = [];
    const head = new Vector3();
    this.ownRing.visible = false;
    for (const avatar of avatars) {
      const pose = this.poses.get(avatar.id) ?? firstPose(avatar);
      poses.set(avatar.id, pose);
      animate(pose, avatar, seconds);
      if (avatar.mine) {
        this.ownRing.visible = true;
        this.ownRing.position.set(pose.x, 0, pose.z);
      }
      head.set(pose.x, FIGURE_HEIGHT * SIZE + 0.25, pose.z);
      if (!camera.sees(head, 2 * FIGURE_HEIGHT)) continue;
      const metres = Math.hypot(pose.x - camera.focus.x, pose.z - camera.focus.z);
      visible.push({ avatar, pose, metres, ...camera.toPixels(head) });
    }
    this.poses = poses;

    for (const batch of [this.near, this.far, this.shadows]) batch.clear();
    // Detail goes to those nearest the camera, who are largest; drawing front to back also saves pixels.
    visible.sort((a, b) => b.pose.z - a.pose.z);
    visible.forEach(({ avatar, pose }, rank) => {
      const clothes = outfit(avatar);
      (avatar.mine || rank < this.detailedCount ? this.near : this.far).add(pose, clothes);
      if (avatar.mine || rank < this.shadowCount) this.shadows.add(pose, clothes);
    });
    return visible;
  }
}
