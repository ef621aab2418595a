// The controls for what is heard, and for which denoiser makes it.
import { offer_choices } from '../ui/choices.ts';
import { find } from '../ui/elements.ts';
import type { Settings } from './messages.ts';

export class Switches {
  settings: Settings = { method: 'gtcrn', lambda: 0, hear: 'denoised' };

  constructor(
    readonly root: HTMLElement,
    on_change: (settings: Settings) => void,
  ) {
    const slider = find<HTMLInputElement>(root, '[type=range]');
    const change = (changes: Partial<Settings>): void => {
      this.settings = { ...this.settings, lambda: slider.valueAsNumber, ...changes };
      find(root, '.lambda').hidden = this.settings.method !== 'hardshrink';
      find(root, 'output').textContent = slider.valueAsNumber.toFixed(2);
      on_change(this.settings);
    };

    const sounds = { Denoised: 'denoised', Original: 'original', Nothing: 'nothing' } as const;
    const methods = { GTCRN: 'gtcrn', Hardshrink: 'hardshrink' } as const;
    offer_choices(find(root, '.hear'), Object.entries(sounds), (hear) => change({ hear }));
    offer_choices(find(root, '.method'), Object.entries(methods), (method) => change({ method }));
    slider.addEventListener('input', () => change({}));
  }

  /** Chooses GTCRN if there is one, and otherwise rules it out. */
  offer_gtcrn(is_there: boolean): void {
    const [gtcrn, hardshrink] = this.root.querySelectorAll<HTMLInputElement>('.method input');
    gtcrn.disabled = !is_there;
    (is_there ? gtcrn : hardshrink).click();
  }

  set_muted(is_muted: boolean): void {
    const [denoised, , nothing] = this.root.querySelectorAll<HTMLInputElement>('.hear input');
    if (is_muted !== nothing.checked) (is_muted ? nothing : denoised).click();
  }
}
