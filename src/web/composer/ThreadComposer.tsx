import { ShieldAlert, Square } from 'lucide-react';
import { useRef, useState } from 'react';
import type { Finding } from '../../protocol/agents.ts';
import { AgentPicker } from '../agents/AgentPicker.tsx';
import { useAgent } from '../agents/agents.ts';
import { switchAgent } from '../agents/switch.ts';
import { KEYS } from '../commands/keys.ts';
import { useCommands } from '../commands/registry.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { submit } from '../outbox/outbox.ts';
import { askIfBtw, BTW, SideAnswer } from '../questions/entries.tsx';
import { SendLater } from '../schedules/entries.tsx';
import { updateThread } from '../thread/actions.tsx';
import { isBusy, useOpenThread, useThread } from '../thread/context.ts';
import { askTrust, untrustedFindings } from '../trust/trust.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { Composer } from './Composer.tsx';
import { Meter } from './Meter.tsx';

/** This is much shorter than the time after which the daemon releases an idle agent. */
const WARM_AGAIN_MS = 60_000;
const SWITCH_NOTE = t('If you switch, the new agent gets the conversation so far with your next message.');

export function ThreadComposer() {
  const { threadId } = useOpenThread();
  const agent = useThread((thread) => thread.agent);
  const cwd = useThread((thread) => thread.cwd);
  const machine = useThread((thread) => thread.machine);
  const settings = useThread((thread) => thread.settings);
  const resolved = useThread((thread) => thread.resolved);
  const busy = useThread(isBusy);

  const turnId = useThread(({ turns }) => (turns.at(-1)?.status === 'running' ? turns.at(-1)?.id : undefined));
  const { capabilities, scripted } = useAgent(agent);
  const warmedAt = useRef(0);
  const [findings, setFindings] = useState<Finding[]>();

  const stop = () => attempt(client.call('stop', { threadId, turnId }));

  const stopLabel = capabilities?.stopSparesTasks === false ? t('Stop, background tasks too') : t('Stop');
  useCommands([busy && { label: stopLabel, icon: Square, keys: KEYS.stop, run: stop }]);

  function warm() {
    warmedAt.current = Date.now();
    // Only missing trust is shown here. Any other failure is reported when the message is sent.
    client.call('warmThread', { threadId }).catch((error) => setFindings(untrustedFindings(error)));
  }

  async function review(found: Finding[]) {
    if (!(await askTrust({ cwd, machine }, found))) return;
    setFindings(undefined);
    warm();
  }

  return (
    <>
      {/* This is not a dialog, because a dialog would take the focus while the user is typing. */}
      {findings && (
        <div className="callout tone-waiting" role="status">
          <ShieldAlert />
          <p>{t('This folder needs your trust before an agent starts in it.')}</p>
          <Button onClick={() => attempt(review(findings))}>{t('Review')}</Button>
        </div>
      )}
      <SideAnswer threadId={threadId} />
      <Composer
        ownCommand={BTW}
        draftKey={threadId}
        {...{ agent, cwd, busy, settings, resolved }}
        onSettings={(change) => updateThread(threadId, change)}
        onTyping={() => !busy && Date.now() - warmedAt.current > WARM_AGAIN_MS && warm()}
        onSubmit={(draft, steer) => {
          const isAsked = askIfBtw(threadId, draft);
          if (isAsked !== undefined) return isAsked;
          setFindings(undefined);
          submit({ threadId, ...draft, whenBusy: steer ? 'steer' : 'queue' });
          return true;
        }}
        leading={
          !scripted && (
            <AgentPicker
              agent={agent}
              note={SWITCH_NOTE}
              onChange={(name) =>
                attempt(
                  switchAgent({ threadId, cwd }, name, (mode) =>
                    client.call('updateThread', { threadId, agent: name, mode }),
                  ),
                )
              }
            />
          )
        }
        trailing={
          <>
            <Meter />
            <SendLater />
            {busy && (
              <IconButton
                look="plain"
                className="stop"
                icon={Square}
                label={stopLabel}
                keys={KEYS.stop}
                onClick={stop}
              />
            )}
          </>
        }
      />
    </>
  );
}
