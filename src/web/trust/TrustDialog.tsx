import './trust.css';
import type { Finding } from '../../protocol/agents.ts';
import { t, tx } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { baseName, relativeTo, revealed } from '../ui/format.ts';

interface Props {
  cwd: string;
  machine?: string;
  findings: Finding[];
  close(trusts?: true): void;
}

export function TrustDialog({ cwd, machine, findings, close }: Props) {
  const hasChanged = findings.some(({ change }) => change);
  const folder = <code>{revealed(cwd)}</code>;
  const place = machine ? tx('{folder} on {machine}', { folder, machine }) : folder;
  return (
    <Dialog title={t('Trust {name}?', { name: baseName(cwd) })} onClose={close}>
      <p>
        {hasChanged
          ? tx(
              '{place} has changed since you trusted it. This can run code or grant permissions as soon as an agent or git works there:',
              { place },
            )
          : tx(
              '{place} has settings of its own that can run code or grant permissions as soon as an agent or git works there:',
              { place },
            )}
      </p>
      <Findings {...{ cwd, findings }} />
      <div className="actions">
        {/* "Not now" has the focus, so that a key meant for the composer cannot grant trust. */}
        <Button data-autofocus onClick={() => close()}>
          {t('Not now')}
        </Button>
        <Button look="primary" onClick={() => close(true)}>
          {t('Trust folder')}
        </Button>
      </div>
    </Dialog>
  );
}

export function Findings({ cwd, findings }: Pick<Props, 'cwd' | 'findings'>) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <ul className="bare-list boxed findings" tabIndex={0} aria-label={t('What needs trust')}>
      {findings.map(({ path, what, digest, change, patch }) => (
        <li key={`${path} ${what} ${digest}`}>
          <span>
            {revealed(what)}
            {change && <strong> {change === 'new' ? t('(new)') : t('(changed)')}</strong>}
          </span>
          <span className="mono muted">{revealed(relativeTo(cwd, path))}</span>
          {patch && <pre className="mono">{revealed(patch).split('\n').map(patchLine)}</pre>}
        </li>
      ))}
    </ul>
  );
}

function patchLine(line: string, index: number) {
  const Line = line.startsWith('+') ? 'ins' : line.startsWith('-') ? 'del' : 'span';
  return <Line key={index}>{line}</Line>;
}
