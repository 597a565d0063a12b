import { Component, type ReactNode } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import { firstChars } from '../../protocol/text.ts';
import { t } from '../language/text.ts';
import { Button } from './Button.tsx';

interface Props {
  what: string;
  /** After an error, the children are rendered again when this value changes. */
  resetOn?: unknown;
  children: ReactNode;
}

/** An error boundary: if a child fails to render, only that part of the page is replaced by a message. */
export class Boundary extends Component<Props, { error?: string }> {
  override state: { error?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error: messageOf(error) };
  }

  override componentDidUpdate(previous: Props) {
    if (this.state.error !== undefined && previous.resetOn !== this.props.resetOn) this.setState({ error: undefined });
  }

  override render() {
    const { error } = this.state;
    return error === undefined ? this.props.children : <NotShown what={this.props.what} error={error} />;
  }
}

export function NotShown({ what, error }: { what: string; error?: string }) {
  if (error === undefined) return null;
  return (
    <div className="callout">
      <p>
        {t('{what} could not be shown.', { what })} <span className="muted">{firstChars(error, 200)}</span>
      </p>
      <Button onClick={() => location.reload()}>{t('Reload')}</Button>
    </div>
  );
}
