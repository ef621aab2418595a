/** One part of the demo. */
export interface Part {
  /** The HTML of its stage. */
  markup: string;
  /** The files that run it, by their paths in the repository. */
  sources: Record<string, string>;
  start(stage: HTMLElement): void | Promise<void>;
  /** Called while another part is shown. */
  leave?(): void;
}
