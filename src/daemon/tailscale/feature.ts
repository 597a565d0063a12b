// Serves paired devices through Tailscale Serve.
import type { Core, Feature, Serving } from '../core/feature.ts';
import type { Notifier } from '../notifications/notifier.ts';
import type { TailscalePort } from './port.ts';

export function tailscaleFeature({ store, log, serving, notifier }: Core & { serving: Serving; notifier: Notifier }) {
  let loaded: Promise<TailscalePort> | undefined;
  function port(): Promise<TailscalePort> {
    const urlChanged = () => notifier.start(serving.publicUrl());
    loaded ??= import('./port.ts').then(({ TailscalePort }) => new TailscalePort({ store, log, serving, urlChanged }));
    return loaded;
  }

  const feature = {
    calls: {
      startTailscale: async () => ({ url: await (await port()).turnOn() }),
      async stopTailscale() {
        await (await port()).turnOff();
        return {};
      },
    },
    start() {
      // The port logs a failure itself, and tries again.
      if (store.getMeta('tailscale')) void port().then((each) => each.resume().catch(() => {}));
    },
    stop: async () => (await loaded)?.close(),
  } satisfies Feature;
  return { ...feature, port };
}
