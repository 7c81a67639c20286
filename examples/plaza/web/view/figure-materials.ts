import { Color, DoubleSide, NotEqualStencilFunc, ReplaceStencilOp, ShaderMaterial } from "three";
import { HIP_HEIGHT, Limb, Paint, SHOULDER } from "./figure.ts";
import { FOG_FAR, FOG_NEAR, glsl, HAZE, SKYLIGHT, SUN, SUNLIGHT } from "./light.ts";

/** The animation runs on the GPU, so an avatar costs the page a few numbers a frame. */
const POSE = `
  attribute vec3 part;  // limb, paint, side
  attribute vec4 place; // x, z, yaw, size
  attribute vec4 gait;  // stride phase, walking, waving, clock

  mat2 turn(float angle) {
    float c = cos(angle), s = sin(angle);
    return mat2(c, s, -s, c);
  }

  void pose(inout vec3 point, inout vec3 facing) {
    int limb = int(part.x);
    float side = part.z;
    float stride = sin(gait.x) * gait.y;
    float pitch = 0.0, roll = 0.0;
    vec3 joint = vec3(0.0);
    if (limb == ${Limb.leg}) {
      joint.y = ${HIP_HEIGHT};
      pitch = 0.9 * side * stride;
    } else if (limb == ${Limb.arm}) {
      float waving = side < 0.0 ? gait.z : 0.0;
      joint = vec3(side * ${SHOULDER.x}, ${SHOULDER.y}, 0.0);
      pitch = -side * stride * (1.0 - waving);
      roll = side * mix(0.24 + 0.04 * sin(gait.w * 2.0), 2.15 + 0.42 * sin(gait.w * 12.0), waving);
      // A short arm has to stretch to clear the head.
      point.y += 0.4 * waving * (point.y - joint.y);
    } else if (limb == ${Limb.head}) {
      joint.y = ${SHOULDER.y};
      roll = 0.06 * stride - 0.2 * gait.z;
      pitch = 0.03 * sin(gait.w * 2.0) - 0.12;
    }
    mat2 rolled = turn(roll), pitched = turn(pitch), yawed = turn(-place.z);
    point -= joint;
    point.xy = rolled * point.xy;
    point.yz = pitched * point.yz;
    point += joint;
    point.z += 0.1 * gait.y * point.y;
    point.y += 0.12 * gait.y * abs(cos(gait.x));
    point.xz = yawed * point.xz;
    point *= place.w;
    point.xz += place.xy;
    facing.xy = rolled * facing.xy;
    facing.yz = pitched * facing.yz;
    facing.xz = yawed * facing.xz;
  }

  float fogAt(float depth) {
    return smoothstep(${FOG_NEAR.toFixed(1)}, ${FOG_FAR.toFixed(1)}, depth);
  }

  varying vec4 colour;
`;

const FRAGMENT = "varying vec4 colour; void main() { gl_FragColor = colour; }";

export function figureMaterial(): ShaderMaterial {
  return new ShaderMaterial({
    uniforms: { haze: { value: new Color(HAZE) } },
    fragmentShader: FRAGMENT,
    vertexShader: `${POSE}
      uniform vec3 haze;
      attribute vec3 outfit; // shirt, skin, hair, each 0xRRGGBB

      vec3 paint(int which) {
        if (which == ${Paint.trousers}) return vec3(0.2, 0.23, 0.37);
        if (which == ${Paint.eyes}) return vec3(0.1, 0.09, 0.15);
        if (which == ${Paint.shoes}) return vec3(0.97);
        int rgb = int(which == ${Paint.shirt} ? outfit.x : which == ${Paint.skin} ? outfit.y : outfit.z);
        return vec3(rgb >> 16, (rgb >> 8) & 255, rgb & 255) / 255.0;
      }

      void main() {
        vec3 point = position, facing = normal;
        pose(point, facing);
        gl_Position = projectionMatrix * viewMatrix * vec4(point, 1.0);
        vec3 light = ${glsl(SKYLIGHT)} * (1.05 + 0.12 * facing.y)
                   + ${glsl(SUNLIGHT)} * max(0.0, dot(facing, ${glsl(SUN)}));
        colour = vec4(mix(paint(int(part.y)) * light, haze, fogAt(gl_Position.w)), 1.0);
      }`,
  });
}

/** Flattens a figure along the sun's rays: a moving shadow without a shadow map. */
export function shadowMaterial(): ShaderMaterial {
  return new ShaderMaterial({
    transparent: true,
    depthWrite: false,
    side: DoubleSide,
    forceSinglePass: true,
    // The stencil lets each pixel be darkened only once.
    stencilWrite: true,
    stencilRef: 1,
    stencilFunc: NotEqualStencilFunc,
    stencilZPass: ReplaceStencilOp,
    fragmentShader: FRAGMENT,
    vertexShader: `${POSE}
      void main() {
        vec3 point = position, facing = normal;
        pose(point, facing);
        vec3 sun = ${glsl(SUN)};
        point -= sun * point.y / sun.y;
        gl_Position = projectionMatrix * viewMatrix * vec4(point, 1.0);
        colour = vec4(0.22, 0.16, 0.4, 0.3 * (1.0 - fogAt(gl_Position.w)));
      }`,
  });
}
