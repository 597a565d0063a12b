// Other machines whose threads this daemon shows, and the devices that may call it.
import { z } from 'zod';

export const MachineName = z
  .string()
  .regex(/^[a-z0-9][\w.-]{0,39}$/i, 'use up to 40 letters, digits, ".", "-" and "_"');

const word = z
  .string()
  .max(4096)
  .regex(/^[^\0]*$/, 'must hold no NUL character');

/** How to open a byte stream to a machine. Exactly one of `ssh` and `command` is given. */
export const MachineAccess = z.object({
  ssh: z
    .string()
    .max(300)
    // The pattern is strict because ssh inserts the name into the user's ProxyCommand, which a shell runs.
    .regex(/^(?!-)(?!.*[@/]-)[\w.@:/[\]+%-]+$/, 'give host, user@host or ssh://user@host:port')
    .optional()
    .describe('A destination for ssh'),
  command: z
    .array(word)
    .min(1)
    .max(100)
    .optional()
    .describe('Instead of `ssh`: a command that runs its further arguments on the machine, with stdin attached'),
  program: word.min(1).optional().describe('The Afterturn program on that machine. Default: afterturn'),
});
export type MachineAccess = z.infer<typeof MachineAccess>;

export const Machine = MachineAccess.extend({
  name: z.string(),
  state: z.enum(['connecting', 'connected', 'unreachable']),
  problem: z.string().optional().describe('While unreachable: the cause and the next step'),
});
export type Machine = z.infer<typeof Machine>;

export const TailscaleState = z.object({
  url: z.string().describe('The address that paired devices use'),
  problem: z.string().optional().describe('While that address does not work: the cause and the next step'),
});
export type TailscaleState = z.infer<typeof TailscaleState>;

export const Device = z.object({
  id: z.string(),
  name: z.string(),
  paired: z.boolean().describe('Signed in by `afterturn pair`; otherwise a browser on this machine'),
  loopbackOnly: z.boolean().optional().describe('Paired over a forwarded port, and refused at `remoteAccess`'),
  createdAt: z.number(),
  lastSeenAt: z.number().describe('Accurate to the hour'),
});
export type Device = z.infer<typeof Device>;
