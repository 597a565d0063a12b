import './settings.css';
import { useEffect, useRef } from 'react';
import { Link } from 'wouter';
import { shownMachine, threadList, useShortPath } from '../connection/daemon.ts';
import { t, tx } from '../language/text.ts';
import { UnreachableNote, useMachines, useShowMachine } from '../remote/machines.tsx';
import { TopBar } from '../shell/TopBar.tsx';
import { Problem } from '../ui/marks.tsx';
import { Stored } from '../ui/storage.ts';
import { useStore } from '../ui/store.ts';
import { ConfigContext } from './context.ts';
import { Problems, ProjectProblems } from './Field.tsx';
import { SECTIONS, type Section } from './sections.tsx';
import { useConfigFile } from './useFile.ts';

/** The machine whose settings are shown, or undefined for this one. */
const settingsMachine = new Stored<string | undefined>('settingsMachine', undefined);

export function Settings({ section: id }: { section?: string }) {
  const section = SECTIONS.find((each) => each.id === id) ?? SECTIONS[0];
  const machines = useMachines();
  const chosen = useStore(settingsMachine);
  const isGone = useStore(threadList, (list) => list.threads && !list.machines?.some(({ name }) => name === chosen));
  const machine = isGone ? undefined : chosen;
  useShowMachine(machine);
  const nav = useRef<HTMLElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: on a phone the sections are one row, which scrolls
  useEffect(() => {
    nav.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [section]);
  const isShown = useStore(shownMachine) === machine;
  return (
    <div className="page">
      <TopBar>
        <h1 className="settings-title">{t('Settings')}</h1>
        {machines.length > 0 && (
          <select
            className="field settings-machine"
            aria-label={t('Machine')}
            value={machine ?? ''}
            onChange={({ currentTarget }) => settingsMachine.set(currentTarget.value || undefined)}
          >
            <option value="">{t('This machine')}</option>
            {machines.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
      </TopBar>
      <div className="settings">
        <div className="settings-layout">
          <nav ref={nav} aria-label={t('Sections of the settings')}>
            {SECTIONS.map((each) => (
              <Link
                key={each.id}
                href={`/settings/${each.id}`}
                className="button quiet"
                aria-current={each === section ? 'page' : undefined}
              >
                {each.label}
              </Link>
            ))}
          </nav>
          {isShown && <Content key={machine} {...{ section, machine }} />}
        </div>
      </div>
    </div>
  );
}

function Content({ section, machine }: { section: Section; machine?: string }) {
  const { value: config, error } = useConfigFile(machine);
  const shortPath = useShortPath();
  const { file = '', problems = [], portProblems = [], projectProblems = [] } = config?.view ?? {};
  return (
    <div className="settings-content" data-keys={section.keys}>
      <UnreachableNote />
      <Problem text={error} />
      <Problems
        title={t('The config file has a mistake. The last good settings stay in force until you correct it.')}
        problems={problems}
      />
      <Problems title={t('A port could not be opened, so the old one stays in use.')} problems={portProblems} />
      {section.id !== 'project' && <ProjectProblems problems={projectProblems} />}
      {section.own}
      {config && (
        <ConfigContext.Provider key={section.id} value={config}>
          {section.content}
          {section.id !== 'project' && (
            <p className="muted settings-file">
              {tx('Saved in <code>{file}</code>, which you can also edit by hand.', { file: shortPath(file) })}
            </p>
          )}
        </ConfigContext.Provider>
      )}
    </div>
  );
}
