import { LinearSRGBColorSpace, WebGLRenderer } from "three";
import { parameters } from "../../../common/page.ts";
import { HAZE } from "./light.ts";

/** For screenshots: full detail and resolution, however slow the frames. */
export const BEST_QUALITY = parameters.get("quality") === "best";

/** Antialiasing is fixed when a context is made, so a throwaway one is asked what draws it. */
function probe(): { software: boolean } | null {
  const gl = document.createElement("canvas").getContext("webgl2");
  if (!gl) return null;
  const info = gl.getExtension("WEBGL_debug_renderer_info");
  const name = String(gl.getParameter(info?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER));
  gl.getExtension("WEBGL_lose_context")?.loseContext();
  return { software: !BEST_QUALITY && /swiftshader|llvmpipe|software|basic render/i.test(name) };
}

/** Null without WebGL 2. */
export function createRenderer(canvas: HTMLCanvasElement): { renderer: WebGLRenderer; software: boolean } | null {
  const device = probe();
  if (!device) return null;
  try {
    const renderer = new WebGLRenderer({ canvas, antialias: !device.software, stencil: true });
    renderer.outputColorSpace = LinearSRGBColorSpace;
    renderer.setClearColor(HAZE);
    return { renderer, software: device.software };
  } catch {
    return null;
  }
}
