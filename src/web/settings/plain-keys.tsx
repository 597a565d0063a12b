// The keys of the config that need no editor of their own.
import { useRealAgents } from '../agents/agents.ts';
import { t } from '../language/text.ts';
import { Field, Group } from './Field.tsx';

export function Machine() {
  return (
    <>
      <Group title={t('Agent processes')}>
        <Field
          path={['keepAwake']}
          kind="flag"
          label={t('Keep the machine awake')}
          help={t('It does not sleep while an agent works.')}
        />
        <Field
          path={['delegation']}
          kind="flag"
          label={t('Let agents delegate')}
          help={t('They get tools to hand work to other agents, from their next start.')}
        />
        <Field
          path={['idleReleaseMinutes']}
          kind="number"
          label={t('Minutes before an idle agent is ended')}
          help={t('It resumes with its context at the next message.')}
          otherwise={t('automatic')}
        />
        <Field
          path={['maxLiveAgents']}
          kind="number"
          label={t('Agent processes to keep')}
          help={t('Above this, those that have been idle longest are ended. A working agent never is.')}
        />
        <Field
          path={['daemonWaitMinutes']}
          kind="number"
          label={t('Minutes that agents work without the daemon')}
          help={t('If it crashes or restarts, they keep going for this long.')}
        />
      </Group>
      <Group title={t('Git')}>
        <Field
          path={['worktreeFolder']}
          kind="text"
          label={t('Folder for new worktrees')}
          otherwise={t("Afterturn's data folder")}
        />
        <Field
          path={['snapshotTimeoutSeconds']}
          kind="number"
          label={t('Seconds that a snapshot may take')}
          help={t('If a git command takes longer, snapshots are paused.')}
        />
        <Field
          path={['pullRequestPollSeconds']}
          kind="number"
          label={t('Seconds between lookups of pull requests')}
          help={t('The wait grows while nothing changes.')}
        />
        <Field
          path={['pullRequestBots']}
          kind="words"
          label={t('Bots that may wake an agent')}
          help={t('Their comments count while "Keep it green" is on. Separate names with commas.')}
          otherwise={t('none')}
        />
      </Group>
    </>
  );
}

export function Limits() {
  const agents = useRealAgents().map(({ name, label }) => ({ id: name, label }));
  const at = (key: string) => ['unattended', key];
  return (
    <>
      <Group
        title={t('Pause automatic work at')}
        help={t('These limits never hold back a message that you send. A thread can have its own.')}
      >
        <Field path={at('maxTurns')} kind="number" label={t('Automatic turns since you last wrote')} />
        <Field
          path={at('threadUsd')}
          kind="number"
          label={t('Cost of one thread, in US$')}
          help={t('It includes the threads that it delegates to.')}
          otherwise={t('no limit')}
        />
        <Field
          path={at('dayUsd')}
          kind="number"
          label={t('Cost of all threads in a day, in US$')}
          otherwise={t('no limit')}
        />
        <Field path={at('reservePercent')} kind="number" label={t("Percent of a plan's window to keep for yourself")} />
      </Group>
      <Group title={t('At a limit')}>
        <Field path={at('resumeAtReset')} kind="flag" label={t("Go on when the plan's window or the day resets")} />
        <Field path={at('extraUsage')} kind="flag" label={t('Allow paid extra usage')} />
        <Field
          path={at('fallbackAgent')}
          kind="choice"
          choices={agents}
          label={t('At a limit of the plan, go on with')}
          otherwise={t('no other agent')}
        />
      </Group>
    </>
  );
}
