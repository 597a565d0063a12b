// The choices that each browser keeps for itself.
import { useId } from 'react';
import { LanguagePicker } from '../language/LanguagePicker.tsx';
import { t } from '../language/text.ts';
import { systemNotifications } from '../notifications/setting.ts';
import { isSupported, turnOff, turnOn } from '../notifications/system.ts';
import { THEMES, theme } from '../shell/appearance.ts';
import { useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';
import { Group, Row } from './Field.tsx';

export function Browser() {
  const id = useId();
  const chosenTheme = useStore(theme);
  const isNotifying = !!useStore(systemNotifications);
  const notifying = isSupported
    ? t('Also outside this page, when a thread needs you, fails or is done.')
    : t('This browser has none. On an iPhone or iPad, add this page to the Home Screen.');
  return (
    <Group title={t('This browser')}>
      <Row id={`${id}-theme`} label={t('Theme')}>
        <select
          id={`${id}-theme`}
          className="field"
          value={chosenTheme}
          onChange={({ currentTarget }) => theme.set(currentTarget.value as typeof chosenTheme)}
        >
          {THEMES.map((each) => (
            <option key={each.id} value={each.id}>
              {each.label}
            </option>
          ))}
        </select>
      </Row>
      <Row id={`${id}-language`} label={t('Language')}>
        <LanguagePicker id={`${id}-language`} />
      </Row>
      <Row id={`${id}-notify`} label={t('System notifications')} help={notifying}>
        <input
          id={`${id}-notify`}
          type="checkbox"
          className="setting-switch"
          disabled={!isSupported}
          checked={isNotifying}
          onChange={() => attempt(isNotifying ? turnOff() : turnOn())}
        />
      </Row>
    </Group>
  );
}
