import { Translator } from '../../src/agents/acp/translator.ts';

/** A translator on a clock of the test's own, with its session "root" begun. */
export function translating(protocol: 1 | 2) {
  const events = [];
  const clock = { now: 1_800_000_000_000 };
  let count = 0;
  const translator = new Translator({
    cwd: '/project',
    label: 'Agent',
    signIn: 'Sign in.',
    emit: (event) => events.push(event),
    log() {},
    now: () => clock.now,
    newId: () => `id-${++count}`,
    saveAttachment: (name, mediaType, bytes) => ({ id: name, name, mediaType, bytes: bytes.length }),
  });
  translator.begin('root', protocol, false);
  translator.options.isSettled = true;
  return {
    translator,
    events,
    of: (type: string) => events.filter((event) => event.type === type),
    update: (sessionUpdate, more = {}, sessionId = 'root') =>
      translator.notified('session/update', { sessionId, update: { sessionUpdate, ...more } }),
    wait(ms: number) {
      clock.now += ms;
      translator.turns.tick();
    },
  };
}
