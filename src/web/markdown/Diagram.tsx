import { Code, Workflow } from 'lucide-react';
import { useState } from 'react';
import { firstChars } from '../../protocol/text.ts';
import { CodeBlock, CodeFrame, Scrollable } from '../code/CodeBlock.tsx';
import { t } from '../language/text.ts';
import { useIsDark } from '../shell/appearance.ts';
import { IconButton } from '../ui/Button.tsx';
import { BoundedCache } from '../ui/cache.ts';
import { useAsync } from '../ui/hooks.ts';
import type { Drawing } from './mermaid.ts';

/** The cache lets a diagram that is scrolled back into view take its full size at once. */
const drawings = new BoundedCache<Drawing>(30);

export function Diagram({ source }: { source: string }) {
  const isDark = useIsDark();
  const [showsSource, setShowsSource] = useState(false);
  const key = `${isDark} ${source}`;
  const { value, error } = useAsync(async () => {
    const drawn = drawings.get(key) ?? (await (await import('./mermaid.ts')).draw(source, isDark));
    drawings.set(key, drawn);
    return drawn;
  }, [key]);
  const drawing = drawings.get(key) ?? value;
  const toggle = (
    <IconButton
      className="small"
      icon={showsSource ? Workflow : Code}
      label={showsSource ? t('Show diagram') : t('Show source')}
      data-unfolds
      onClick={() => setShowsSource(!showsSource)}
    />
  );
  if (!drawing || showsSource) {
    const actions = drawing ? toggle : error && <span title={error}>{t('Could not be drawn')}&ensp;</span>;
    return <CodeBlock code={source} language="mermaid" actions={actions} />;
  }
  return (
    <CodeFrame title={t('Diagram')} actions={toggle}>
      <Scrollable className="code-scroll diagram">
        <img
          {...drawing}
          alt={t('Diagram: {source}', { source: firstChars(source, 300) })}
          style={{ minWidth: drawing.width * 0.65 }}
        />
      </Scrollable>
    </CodeFrame>
  );
}
