// Lets the user choose where a new thread works: in the folder, in a worktree, or in one worktree for each agent.
import { t } from '../language/text.ts';
import { submitted } from '../ui/submitted.ts';
import './worktree.css';
import { ChevronDown, Columns3, GitBranch, Settings2, Trash2 } from 'lucide-react';
import { useRealAgents } from '../agents/agents.ts';
import { checks } from '../agents/checks.ts';
import { client } from '../connection/daemon.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { clearFormDraft, useFormDraft } from '../ui/form-drafts.ts';
import { useAsync } from '../ui/hooks.ts';
import { MenuButton, type MenuEntry } from '../ui/Menu.tsx';
import { useStore } from '../ui/store.ts';
import { showWorktrees } from './entries.tsx';
import { type Place, places } from './places.ts';

interface Props {
  cwd: string;
  machine?: string;
  agent: string;
  /** The other agents that get the prompt. */
  otherAgents: string[];
  onCompareWith(otherAgents: string[]): void;
}

export function WorktreeMenu({ cwd, machine, agent, otherAgents, onCompareWith }: Props) {
  const place = useStore(places)[cwd] ?? {};
  const checked = useStore(checks);
  const agents = useRealAgents().filter(({ name }) => checked.get(name)?.state !== 'missing');
  const { value, error } = useAsync(() => client.call('getRepository', { cwd, machine }), [cwd, machine]);
  const change = (patch: Place, others: string[] = []) => {
    places.set({ ...places.getState(), [cwd]: { ...place, onBranch: undefined, pullRequest: undefined, ...patch } });
    onCompareWith(others);
  };

  const choose = (title: string) => () =>
    void showDialog((close) => {
      function save(form: FormData) {
        const field = (name: string) => form.get(name)?.toString().trim() || undefined;
        change({ worktree: true, base: field('base'), setup: field('setup') }, form.getAll('agent').map(String));
        for (const name of ['base', 'setup']) clearFormDraft(`${name}.${cwd}`);
        close();
      }
      return (
        <Dialog title={title} onClose={close}>
          <form onSubmit={submitted(save)}>
            <fieldset className="other-agents">
              <legend>{t('Also send the prompt to these agents, each in a worktree of its own')}</legend>
              {agents.map(({ name, label }) => (
                <label key={name} className="check">
                  <input type="checkbox" name="agent" value={name} defaultChecked={otherAgents.includes(name)} />
                  {name === agent ? t('A second {label}', { label }) : label}
                </label>
              ))}
            </fieldset>
            <DraftField
              label={t('Start from')}
              cwd={cwd}
              name="base"
              saved={place.base}
              placeholder={value?.branch ?? t('HEAD')}
            />
            <DraftField
              label={t('Setup command')}
              cwd={cwd}
              name="setup"
              saved={place.setup}
              placeholder={t("The repository's own, if it has one")}
            />
            <div className="actions">
              <Button look="primary" type="submit">
                {t('Done')}
              </Button>
            </div>
          </form>
        </Dialog>
      );
    });

  const chooseStart = () =>
    void showDialog((close) => {
      function save(form: FormData) {
        const given = form.get('start')?.toString().trim();
        const isPullRequest = /^([#!]?\d+|https?:\/\/.+)$/.test(given ?? '');
        if (given)
          change({ worktree: true, base: undefined, [isPullRequest ? 'pullRequest' : 'onBranch']: given }, otherAgents);
        clearFormDraft(`start.${cwd}`);
        close();
      }
      return (
        <Dialog title={t('Start on a branch or pull request')} onClose={close}>
          <form onSubmit={submitted(save)}>
            <DraftField
              label={t('Branch, or number or address of a pull request')}
              cwd={cwd}
              name="start"
              saved={start}
              placeholder={t('fix-login or 128')}
            />
            <div className="actions">
              <Button look="primary" type="submit">
                {t('Done')}
              </Button>
            </div>
          </form>
        </Dialog>
      );
    });

  const start = place.onBranch ?? place.pullRequest;
  const startLabel =
    place.onBranch ??
    (start && t('Pull request {number}', { number: start.match(/\d+(?=(\/[a-z]*)?([?#].*)?$)/)?.[0] ?? '' }));
  const from = place.base ?? value?.branch ?? 'HEAD';
  const here = { label: t('In this folder'), checked: !place.worktree, run: () => change({ worktree: false }) };
  const entries = (): MenuEntry[] =>
    error
      ? [here, t('No worktrees here. {error}', { error })]
      : [
          here,
          {
            label: t('In a new worktree'),
            description: t('On a new branch from {from}. Uncommitted changes stay here', { from }),
            checked: !!place.worktree && !start,
            run: () => change({ worktree: true }, otherAgents),
          },
          { label: t('On a branch or pull request…'), checked: !!start, run: chooseStart },
          { label: t('Clean up worktrees…'), icon: Trash2, run: showWorktrees },
          { label: t('Worktree options…'), icon: Settings2, run: choose(t('Worktrees')) },
        ];
  const count = place.worktree ? otherAgents.length + 1 : 0;
  return (
    <MenuButton
      className="worktree-choice"
      label={t('Where to work')}
      icon={count > 1 ? Columns3 : GitBranch}
      entries={entries}
    >
      {count > 1 ? (
        t('{count} agents, a worktree each', { count })
      ) : count ? (
        <span className="truncate">{startLabel ?? t('New worktree')}</span>
      ) : (
        t('This folder')
      )}
      <ChevronDown />
    </MenuButton>
  );
}

type FieldProps = Record<'label' | 'cwd' | 'name' | 'placeholder', string> & { saved?: string };

function DraftField({ label, cwd, saved = '', ...field }: FieldProps) {
  const [text, setText] = useFormDraft(`${field.name}.${cwd}`, saved);
  return (
    <label className="labelled">
      {label}
      <input className="field" {...field} value={text} onChange={({ target }) => setText(target.value)} />
    </label>
  );
}
