// Shows a thread's dev servers to signed-in devices, wherever they are.
import type { Feature } from '../core/feature.ts';
import type { Parts, Previews } from './previews.ts';

export function previewFeature(parts: Parts) {
  let loaded: Previews | undefined;
  async function previews(): Promise<Previews> {
    if (loaded) return loaded;
    const { Previews } = await import('./previews.ts');
    loaded ??= new Previews(parts);
    return loaded;
  }

  const feature = {
    calls: { openPreview: async (input, bytes, caller) => (await previews()).open(input, bytes, caller) },
    observe({ state: { head }, deleted }) {
      if (deleted || head.archived) loaded?.listeners.close(head.id);
    },
    // These ports have the address and the certificate of `remoteAccess`, which may be gone.
    addressChanged: () => loaded?.listeners.close(),
    stop: () => loaded?.listeners.close(),
  } satisfies Feature;
  return { ...feature, previews };
}
