const WINDOW_SECONDS = 0.75;
const STEP = 0.8;
const LOWEST_SCALE = 0.5;

/** Chooses canvas pixels per CSS pixel from the frame rate. */
export class Resolution {
  scale: number;
  private frames = 0;
  private seconds = 0;
  private fastWindows = 0;
  /** Fast windows needed to step up. It doubles with each try, so the picture does not keep see-sawing. */
  private patience = 3;

  constructor(private readonly highest: number) {
    this.scale = highest;
  }

  recordFrame(seconds: number): void {
    this.frames += 1;
    this.seconds += seconds;
    if (this.seconds < WINDOW_SECONDS) return;
    const rate = this.frames / this.seconds;
    this.frames = 0;
    this.seconds = 0;
    this.fastWindows = rate > 55 ? this.fastWindows + 1 : 0;
    // A display that saves power runs at 30 Hz whatever is drawn, which is no reason to blur the picture.
    if (rate < 27) this.scale = Math.max(LOWEST_SCALE, this.scale * STEP);
    else if (rate < 48 && this.scale > 1) this.scale = Math.max(1, this.scale * STEP);
    else if (this.fastWindows >= this.patience && this.scale < this.highest) {
      this.scale = Math.min(this.highest, this.scale / STEP);
      this.fastWindows = 0;
      this.patience *= 2;
    }
  }
}
