/** One timer, which is set again only when it has to ring sooner. Times are `performance.now()`'s. */
export class Alarm {
  private timer: ReturnType<typeof setTimeout> | undefined;
  private due = Number.POSITIVE_INFINITY;

  constructor(private readonly ring: () => void) {}

  ringBy(time: number): void {
    if (time >= this.due) return;
    this.cancel();
    this.due = time;
    const fire = () => {
      this.due = Number.POSITIVE_INFINITY;
      this.ring();
    };
    this.timer = setTimeout(fire, Math.max(1, Math.ceil(time - performance.now())));
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.due = Number.POSITIVE_INFINITY;
  }
}
