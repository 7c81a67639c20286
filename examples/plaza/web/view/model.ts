import { BufferAttribute, type BufferGeometry, Color, Mesh, MeshBasicMaterial, Vector3 } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { SKYLIGHT, SUN, SUNLIGHT } from "./light.ts";

export function paintVertices(geometry: BufferGeometry, paint: (position: Vector3, index: number) => Color): void {
  const positions = geometry.getAttribute("position");
  const colours = new Float32Array(positions.count * 3);
  const position = new Vector3();
  for (let index = 0; index < positions.count; index++) {
    paint(position.fromBufferAttribute(positions, index), index).toArray(colours, index * 3);
  }
  geometry.setAttribute("color", new BufferAttribute(colours, 3));
}

/** Gathers coloured shapes into one faceted mesh with its lighting baked in: one draw call, and no lights. */
export class Model {
  private readonly shapes: BufferGeometry[] = [];

  /** `glow`, from 0 to 1, is how much of its own colour a shape keeps whatever the light. */
  add(shape: BufferGeometry, colour: number, glow = 0): void {
    const facets = shape.index ? shape.toNonIndexed() : shape;
    facets.computeVertexNormals();
    const normals = facets.getAttribute("normal");
    const light = new Vector3();
    const lit = new Color();
    const base = new Color(colour);
    paintVertices(facets, (_, index) => {
      const sun = Math.max(0, light.fromBufferAttribute(normals, index).dot(SUN));
      return lit.setFromVector3(light.copy(SKYLIGHT).addScaledVector(SUNLIGHT, sun)).multiply(base).lerp(base, glow);
    });
    this.shapes.push(facets.deleteAttribute("normal").deleteAttribute("uv"));
  }

  build(fog = true): Mesh {
    return new Mesh(mergeGeometries(this.shapes), new MeshBasicMaterial({ vertexColors: true, fog }));
  }
}
