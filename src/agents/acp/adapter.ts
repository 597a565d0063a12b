import type { Adapter } from '../adapter.ts';
import { findProjectFiles } from '../folders.ts';
import type { Preset } from './presets.ts';

export function acp(preset: Preset): Adapter {
  const needsCommand = !preset.name;
  return {
    label: preset.label,
    needsCommand,
    // Neither ACP version defines what a prompt does to a running turn, and no preset is known to report tasks.
    capabilities: {
      steer: false,
      stopTask: needsCommand,
      stopSparesTasks: true,
      images: true,
      resume: true,
      fork: false,
      delegate: true,
      listsTools: false,
    },
    ranks: preset.ranks,
    startsWithoutTrace: () => true,
    rulesIn: preset.rulesIn,
    upkeep: needsCommand
      ? undefined
      : {
          locate: async (launch) => (await import('../discovery.ts')).locate(preset, launch),
          signIn: preset.signInArgs ?? [],
          install: preset.install,
        },

    inspectFolder(cwd, launch, stateFolder) {
      const read = (preset.alsoReads ?? []).flatMap((inspect) => inspect(cwd, launch, stateFolder));
      const present = findProjectFiles(cwd, launch, preset.projectFiles);
      return [...read, ...present.filter(({ path }) => !read.some((finding) => finding.path === path))];
    },

    check: async (launch) => (await import('./check.ts')).check(preset, launch),
  };
}
