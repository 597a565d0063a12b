import type { ComponentProps, ReactNode } from 'react';
import { t } from '../language/text.ts';
import { CopyButton } from '../ui/Button.tsx';
import { Clipped } from './Clipped.tsx';
import { Highlighted } from './highlight.tsx';

/** A scrolling box. It can take the focus, so that the keyboard can scroll it. */
export function Scrollable(props: ComponentProps<'div'>) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
  return <div tabIndex={0} {...props} />;
}

interface FrameProps {
  title: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function CodeFrame({ title, actions, children }: FrameProps) {
  return (
    <div className="code-frame">
      <div className="code-title">
        <span className="grow">{title}</span>
        {actions}
      </div>
      {children}
    </div>
  );
}

interface Props {
  code: string;
  language: string;
  growing?: boolean;
}

/** A tool's input is either JSON or plain text. */
export const languageOf = (input: string) => (input.startsWith('{') ? 'json' : '');

export function Code({ code, language, growing }: Props) {
  return (
    <pre className="code">
      <Clipped text={code} renderHead={(head) => <Highlighted code={head} {...{ language, growing }} />} />
    </pre>
  );
}

export function CodeBlock({ actions, ...props }: Props & { actions?: ReactNode }) {
  return (
    <CodeFrame
      title={props.language || t('text')}
      actions={
        <>
          {actions}
          <CopyButton label={t('Copy code')} text={props.code} />
        </>
      }
    >
      <Scrollable className="code-scroll">
        <Code {...props} />
      </Scrollable>
    </CodeFrame>
  );
}
