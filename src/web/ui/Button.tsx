import { Check, Copy, type LucideIcon } from 'lucide-react';
import { type ComponentProps, useState } from 'react';
import { ariaKeys, keyLabels } from '../commands/keys.ts';
import { t } from '../language/text.ts';

type Props = ComponentProps<'button'> & {
  look?: 'primary' | 'plain' | 'quiet' | 'danger';
  icon?: LucideIcon;
  /** The keyboard shortcut for the same action, which is shown on the button. */
  keys?: string;
};

export function Button({ look = 'plain', icon: Icon, keys, className = '', children, ...rest }: Props) {
  return (
    <button type="button" className={`button ${look} ${className}`} aria-keyshortcuts={ariaKeys(keys)} {...rest}>
      {Icon && <Icon />}
      {children}
      {keys && <Keys keys={keys} />}
    </button>
  );
}

export function IconButton({ label, keys, className = '', ...rest }: Props & { icon: LucideIcon; label: string }) {
  return (
    <Button
      look="quiet"
      className={`square ${className}`}
      aria-label={label}
      aria-keyshortcuts={ariaKeys(keys)}
      title={keys ? `${label} (${keyLabels(keys)})` : label}
      {...rest}
    />
  );
}

export function Keys({ keys }: { keys: string }) {
  return <kbd aria-hidden>{keyLabels(keys)}</kbd>;
}

export function CopyButton({ label, text }: { label: string; text: string | (() => string) }) {
  const [copied, setCopied] = useState(false);
  // Browsers offer no clipboard to a page on plain HTTP, other than on loopback.
  if (!navigator.clipboard) return null;
  const copy = async () => {
    await navigator.clipboard.writeText(typeof text === 'string' ? text : text());
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <IconButton className="small" icon={copied ? Check : Copy} label={copied ? t('Copied') : label} onClick={copy} />
  );
}
