import path from 'node:path';
import { z } from 'zod';
import { AlertKind } from '../protocol/notifications.ts';
import { PromptsByName } from '../protocol/prompts.ts';
import { UnattendedLimits } from '../protocol/unattended.ts';
import { expandHome } from '../system/paths.ts';

const minutes = z.number().positive().max(10_000).optional();
const word = z
  .string()
  .min(1, 'is empty. Leave the key out for its default')
  .refine((text) => !/\p{Cc}/u.test(text), 'holds a line break or another control character');
/** A program's arguments and environment cannot contain a NUL. */
const withoutNul = z.string().regex(/^[^\0]*$/, 'holds a NUL character');

const Agent = z.strictObject({
  adapter: word.optional().describe("The built-in agent that this profile is based on. Default: the entry's own name"),
  label: word.optional().describe('The name that the app shows'),
  command: word.optional().describe('The program to run'),
  args: z.array(withoutNul).optional().describe('Extra arguments for the program'),
  env: z.record(word, withoutNul).optional().describe("Added to the daemon's environment"),
  model: word.optional().describe("The model for new threads. Default: the agent's own"),
  effort: word.optional().describe("The reasoning effort for new threads. Default: the agent's own"),
  mode: word.optional().describe("Permission mode for new threads. Default: the agent's own"),
});

const Project = z.strictObject({
  agent: word.optional().describe('The agent for new threads in this project'),
  agents: z
    .record(word, Agent.pick({ model: true, effort: true, mode: true }))
    .optional()
    .describe("Each agent's defaults in this project"),
});
export type ProjectConfig = z.infer<typeof Project>;

const hostsAdvice = 'list the names that devices will use, such as "box.example.com" or "box.example.com:8443"';
const RemoteAccess = z.strictObject({
  hosts: z
    .array(
      z
        .string()
        .regex(/^([a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])(:\d+)?$/i, hostsAdvice)
        .refine((host) => URL.canParse(`https://${host}`), hostsAdvice),
      hostsAdvice,
    )
    .min(1, hostsAdvice)
    .describe('The host names that the daemon accepts. Pairing links use the first'),
  tls: z
    .union(
      [z.literal('proxy'), z.strictObject({ cert: word, key: word })],
      'give { "cert": FILE, "key": FILE }, or "proxy" if a proxy in front provides TLS',
    )
    .describe('PEM files, or "proxy" if a proxy in front provides TLS'),
  port: z.int('give the port to listen on').min(0).max(65535),
  address: z
    .union([z.ipv4(), z.ipv6()], 'give an IP address')
    .optional()
    .describe('The IP address to listen on. Default: 127.0.0.1'),
});
export type RemoteAccess = z.infer<typeof RemoteAccess>;

const Hook = z
  .strictObject({
    command: z
      .tuple([word], withoutNul, 'give a list: the program, then its arguments')
      .optional()
      .describe('A program and its arguments. No shell reads them'),
    webhook: z
      .url({ protocol: /^https?$/, error: 'give an http or https address' })
      .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), 'put the user and password in an "authorization" header')
      .optional()
      .describe('A URL that receives each notification as a POST with a JSON body'),
    headers: z
      .record(z.string().regex(/^[\w-]+$/), z.string().regex(/^[ -~]*$/, 'use printable ASCII'))
      .optional()
      .describe('Extra HTTP headers for the webhook'),
    on: z.array(AlertKind).optional().describe('The kinds of notification to send. Default: all'),
    timeoutSeconds: z.number().positive().max(300).optional().describe('How long one delivery may take. Default: 10'),
  })
  .refine(({ command, webhook }) => !command !== !webhook, 'give either "command" or "webhook"')
  .refine(({ command, headers }) => !(command && headers), '"headers" are only for a "webhook"');
export type Hook = z.infer<typeof Hook>;

export const ConfigFile = z.strictObject({
  $schema: z.string().optional(),
  port: z
    .int()
    .min(0)
    .max(65535)
    .optional()
    .describe('The port on 127.0.0.1. Default: the last one used, or else a free one'),
  remoteAccess: RemoteAccess.optional().describe('A second port, for paired devices. Default: none'),
  defaultAgent: word.optional().describe('The agent for new threads. Default: claude'),
  idleReleaseMinutes: minutes.describe(
    'How long an agent may be idle before its process is ended. Default: 45 s if nobody looks at it and nothing would be lost',
  ),
  maxLiveAgents: z
    .int()
    .min(1)
    .optional()
    .describe('Above this many agent processes, those that have been idle longest are ended. Default: 12'),
  daemonWaitMinutes: minutes.describe('How long agents keep working while no daemon runs. Default: 30'),
  keepAwake: z.boolean().optional().describe('Keep the machine from sleeping while an agent works. Default: true'),
  snapshotTimeoutSeconds: z
    .number()
    .positive()
    .max(3600)
    .optional()
    .describe('How long one git command of a snapshot may take. Default: 30'),
  worktreeFolder: word
    .refine((folder) => path.isAbsolute(expandHome(folder)), 'give a full path, such as "~/worktrees"')
    .optional()
    .describe('Where new worktrees go. Default: in the data folder, or ~/.afterturn/worktrees if that has a space'),
  pullRequestPollSeconds: z
    .number()
    .min(0.1)
    .max(3600)
    .optional()
    .describe('The shortest time between two lookups of the pull requests on a host. Default: 15'),
  pullRequestBots: z.array(word).optional().describe('Bots whose comments may wake an agent. Default: none'),
  unattended: UnattendedLimits.optional().describe('The limits of automatic work. A thread can have its own'),
  notify: z.array(Hook).optional().describe('Commands and webhooks that get each notification. Default: none'),
  prompts: PromptsByName.optional().describe('Saved prompts by name, which the composer lists after a /'),
  delegation: z.boolean().optional().describe('Offer agents the tools to hand work to other agents. Default: true'),
  agents: z.record(z.string().regex(/^[a-z][a-z0-9_-]*$/, 'use lower-case letters, digits, - and _'), Agent).optional(),
  projects: z.record(word, Project).optional().describe("Defaults for new threads, by the project's folder"),
});
export type ConfigFile = z.infer<typeof ConfigFile>;
export type AgentConfig = z.infer<typeof Agent>;
