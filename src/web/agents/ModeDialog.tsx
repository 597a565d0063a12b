import './mode-dialog.css';
import { RANK, rankOf } from '../../protocol/ranks.ts';
import { choiceFromDaemon } from '../language/daemon-text.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { Problem } from '../ui/marks.tsx';
import { useAgent, useCatalog } from './agents.ts';

export function showModes(agent: string, cwd?: string) {
  return showDialog<string | null>((close) => <ModeDialog {...{ agent, cwd, close }} />);
}

function ModeDialog({ agent, cwd, close }: { agent: string; cwd?: string; close(mode?: string | null): void }) {
  const { label, ranks } = useAgent(agent);
  const { value, error } = useCatalog(agent, cwd, true);
  const rank = (mode: string) => rankOf(ranks, mode) ?? RANK.anything;
  const modes = value?.modes.map(choiceFromDaemon).toSorted((a, b) => rank(a.id) - rank(b.id));
  return (
    <Dialog title={t('Choose a mode for {label}', { label })} onClose={() => close()}>
      <p>
        {t('{label} has no mode that is known to be as strict as the current one. It may do more without asking.', {
          label,
        })}
      </p>
      <ul className="bare-list mode-choices">
        {modes?.map(({ id, label: name, description }) => (
          <li key={id}>
            <Button onClick={() => close(id)}>{name}</Button>
            <small className="muted">{description}</small>
          </li>
        ))}
      </ul>
      {!modes && !error && <p className="muted">{t('Asking the agent…')}</p>}
      <Problem text={error} />
      <div className="actions">
        <Button data-autofocus onClick={() => close()}>
          {t('Cancel')}
        </Button>
        {modes?.length === 0 && <Button onClick={() => close(null)}>{t("Use the agent's defaults")}</Button>}
      </div>
    </Dialog>
  );
}
