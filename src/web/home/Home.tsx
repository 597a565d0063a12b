import './home.css';
import { ChevronDown, Folder, Play } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { carriedMode } from '../../protocol/ranks.ts';
import { AgentPicker } from '../agents/AgentPicker.tsx';
import { useRealAgents } from '../agents/agents.ts';
import { Readiness } from '../agents/Readiness.tsx';
import type { SettingsChange } from '../agents/SettingPickers.tsx';
import { askMode } from '../agents/switch.ts';
import { useNewThread } from '../agents/useNewThread.ts';
import { useCommands } from '../commands/registry.ts';
import { Composer } from '../composer/Composer.tsx';
import { type Draft, draftOf, EMPTY_DRAFT, NEW_THREAD } from '../composer/drafts.ts';
import { newId } from '../composer/files.ts';
import { agentList, client, onShownMachine, threadList, useShortPath } from '../connection/daemon.ts';
import { IMPORT } from '../history/entries.tsx';
import { useIsInboxShown } from '../inbox/entries.tsx';
import { Inbox } from '../inbox/Inbox.tsx';
import { t } from '../language/text.ts';
import { lastCreated, outbox, type Pending, retry, submit } from '../outbox/outbox.ts';
import { PendingMessages } from '../outbox/PendingMessages.tsx';
import { IssueButton } from '../pull-request/entries.tsx';
import { MachineChoice, UnreachableNote, useChosenMachine, useShowMachine } from '../remote/machines.tsx';
import { chosenFolder, openComparison, openThread, openWhenCreated } from '../shell/routes.ts';
import { TopBar } from '../shell/TopBar.tsx';
import { Button } from '../ui/Button.tsx';
import { isDialogOpen } from '../ui/Dialog.tsx';
import { baseName, projectOf } from '../ui/format.ts';
import { useStore } from '../ui/store.ts';
import { attempt, toast } from '../ui/Toasts.tsx';
import { placeIn, places } from '../worktree/places.ts';
import { WorktreeMenu } from '../worktree/WorktreeMenu.tsx';
import { pickFolder } from './FolderPicker.tsx';
import { useWarmAgent } from './useWarmAgent.ts';

/** Waits until it is known whether there are threads. */
export function FirstPage() {
  const isKnown = useRef(false);
  if (useIsInboxShown() !== undefined) isKnown.current = true;
  return isKnown.current && <Home />;
}

/** Starts a thread. On the first page it does so in a few lines, above the inbox. */
export function Home() {
  const hasInbox = useIsInboxShown();
  const scroller = useRef<HTMLDivElement>(null);
  const [isComposing, setIsComposing] = useState(false);
  // biome-ignore lint/correctness/useExhaustiveDependencies: an inbox that appears later must not interrupt typing
  useEffect(() => void (hasInbox && scroller.current?.focus()), []);
  const machine = useChosenMachine();
  useShowMachine(machine);
  const agents = useRealAgents();
  const recentFolder = useStore(threadList, ({ threads }) => {
    const recent = threads?.find(
      (thread) => thread.machine === machine && agents.some(({ name }) => name === thread.agent),
    );
    return recent && projectOf(recent);
  });
  const cwd = useStore(chosenFolder) ?? recentFolder;
  const [modes, setModes] = useState<Record<string, Pick<SettingsChange, 'mode'>>>({});
  const { agent, infoOf, settingsOf, pickAgent, pickModel } = useNewThread(cwd);
  const settings = { ...settingsOf(agent), ...modes[agent] };
  const pending = useStore(outbox).filter(({ newThread }) => newThread);
  const shortPath = useShortPath();

  const [otherAgents, setOtherAgents] = useState<string[]>([]);
  const group = useRef<string>(undefined);
  // The agent is not started early for a worktree, because its folder does not exist yet.
  const isInPlace = useStore(places, (all) => !all[cwd ?? '']?.worktree);
  const { onTyping, takeThreadId } = useWarmAgent(
    cwd && agent && isInPlace ? { agent, cwd, machine, ...settings } : undefined,
  );

  const onCreated = useEffectEvent(() => {
    // A worktree takes a while. If the user has gone on in the inbox, their typing must not end up in the new thread.
    const hasGoneOn =
      draftOf(NEW_THREAD).getState().text || document.activeElement?.closest('.inbox') || isDialogOpen();
    if (hasInbox && hasGoneOn) return;
    if (group.current) openComparison(group.current);
    else openThread(lastCreated.getState() ?? '');
  });
  useEffect(() => lastCreated.subscribe(() => onCreated()), []);
  useCommands([{ label: t('Choose a folder'), icon: Folder, run: chooseFolder }]);

  function change({ mode, ...patch }: SettingsChange) {
    if (mode === undefined) pickModel(agent, patch);
    else setModes({ ...modes, [agent]: { mode } });
  }

  /** Maps the mode that the user picked to another agent. Returns undefined if that agent has no mode as strict. */
  function modeFor(name: string): Pick<SettingsChange, 'mode'> | undefined {
    const [from = {}, to = {}] = [agent, name].map(infoOf);
    const picked = modes[agent]?.mode;
    return picked ? carriedMode(from, picked, to) : {};
  }

  async function chooseAgent(name: string): Promise<void> {
    const chosen = modes[name] ?? modeFor(name);
    const mode = chosen ? chosen.mode : await askMode(name, cwd);
    if (!chosen && mode === undefined) return;
    if (mode !== undefined) setModes({ ...modes, [name]: { mode } });
    pickAgent(name);
  }

  function start(draft: Draft, folder = cwd): boolean {
    if (!folder) {
      // A project may have its own agent and mode, which the user must see before anything is sent.
      const sends = !agentList.getState()?.variesByProject;
      void chooseFolder().then(
        (picked) => picked && sends && start(draft, picked) && draftOf(NEW_THREAD).set(EMPTY_DRAFT),
      );
      return false;
    }
    const place = placeIn(folder);
    group.current = place.worktree && otherAgents.length ? newId() : undefined;
    const compared = group.current ? otherAgents : [];
    const tooPermissive = agents.find(({ name }) => compared.includes(name) && !modeFor(name));
    if (tooPermissive) {
      toast(
        t('{label} has no mode as strict as this one. Choose another mode, or leave it out of the comparison.', {
          label: tooPermissive.label,
        }),
      );
      return false;
    }
    const others = compared.map((name) => ({ agent: name, ...settingsOf(name), ...modeFor(name) }));
    for (const who of [{ agent: agent || undefined, ...settings }, ...others])
      submit({
        threadId: takeThreadId(),
        ...draft,
        newThread: { cwd: folder, machine, ...place, group: group.current, ...who },
      });
    return true;
  }

  /** Retries with the page's current choices, which the user may have corrected. A comparison keeps its agents. */
  function retryAsShown(message: Pending): void {
    if (!cwd || !message.newThread) return retry(message);
    const { worktree, base, setup, group: itsGroup, ...before } = message.newThread;
    const place = placeIn(cwd);
    const who = itsGroup ? before : { agent: agent || undefined, ...settings };
    retry(message, { ...who, cwd, machine, ...place, group: place.worktree ? itsGroup : undefined });
  }

  return (
    <div className="page">
      <TopBar>{hasInbox && <h1 className="inbox-heading">{t('Inbox')}</h1>}</TopBar>
      <div
        ref={scroller}
        tabIndex={-1}
        className={`home ${hasInbox ? 'with-inbox' : ''} ${isComposing ? 'composing' : ''}`}
      >
        <div className="column" onClickCapture={() => setIsComposing(true)}>
          {!hasInbox && <h1>{t('What shall we work on?')}</h1>}
          <div className="place-choice">
            <MachineChoice chosen={machine} />
            <Button look="quiet" className="folder-choice" icon={Folder} onClick={chooseFolder}>
              <strong className="truncate">{cwd ? baseName(cwd) : t('Choose a folder')}</strong>
              {cwd && <span className="truncate">{shortPath(cwd)}</span>}
              <ChevronDown />
            </Button>
            {cwd && <WorktreeMenu {...{ cwd, machine, agent, otherAgents }} onCompareWith={setOtherAgents} />}
            {cwd && <IssueButton {...{ cwd, machine }} />}
          </div>
          <UnreachableNote />
          <div className="tray">
            <PendingMessages messages={pending} onRetry={retryAsShown} />
          </div>
          <Composer
            draftKey={NEW_THREAD}
            placeholder={hasInbox ? t('Start a new thread') : undefined}
            {...{ agent, cwd, settings, onTyping }}
            onSettings={change}
            onSubmit={(draft) => start(draft)}
            leading={<AgentPicker agent={agent} onChange={(name) => attempt(chooseAgent(name))} />}
          />
          {!hasInbox && (
            <div className="home-cards">
              <Readiness chosen={agent} />
              <Demo />
            </div>
          )}
        </div>
        {hasInbox && (
          <div className="column">
            <Inbox />
          </div>
        )}
      </div>
    </div>
  );
}

async function chooseFolder(): Promise<string | undefined> {
  const folder = await pickFolder();
  if (folder) chosenFolder.set(folder);
  return folder;
}

function Demo() {
  const [isStarting, setIsStarting] = useState(false);
  const isListed = useStore(agentList, Boolean);
  function run() {
    setIsStarting(true);
    const started = openWhenCreated(client.call('startDemo', onShownMachine()));
    attempt(started.finally(() => setIsStarting(false)));
  }
  // Wait for the agent list, which is shown beside this card and would move it on arrival.
  if (!isListed) return null;
  return (
    <section className="demo" aria-label={t('Demo')}>
      <header>
        <h2>{t('New here?')}</h2>
      </header>
      <p>
        {t(
          'Watch an agent start background work, end its turn and wake by itself; the demo needs no account. Or import the sessions that you began in a terminal.',
        )}
      </p>
      <Button icon={Play} disabled={isStarting} onClick={run}>
        {t('Run the demo')}
      </Button>{' '}
      <Button look="quiet" icon={IMPORT.icon} onClick={IMPORT.run}>
        {IMPORT.label}
      </Button>
    </section>
  );
}
