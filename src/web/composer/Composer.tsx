import './composer.css';
import { ArrowUp, History, ListEnd, Navigation, Plus } from 'lucide-react';
import {
  type ClipboardEvent,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import type { Catalog } from '../../protocol/agents.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Settings } from '../../protocol/records.ts';
import { useAgent, useCatalog } from '../agents/agents.ts';
import { SettingPickers, type SettingsChange } from '../agents/SettingPickers.tsx';
import { isComposing, isPressed, isSendPressed, KEYS, keyLabels } from '../commands/keys.ts';
import { useCommands } from '../commands/registry.ts';
import { threadList } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { pickPrompt } from '../prompts/entries.ts';
import { expanded, useSavedPrompts } from '../prompts/saved.ts';
import { activeThread } from '../shell/routes.ts';
import { CheckButton, CheckField } from '../triggers/entries.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { hasScreenKeyboard, isTouchScreen } from '../ui/hooks.ts';
import { matches, Options, useOptions } from '../ui/Options.tsx';
import { useStore } from '../ui/store.ts';
import { toast } from '../ui/Toasts.tsx';
import { useCompletions } from './completions.ts';
import { DraftFiles, useAttaching } from './DraftFiles.tsx';
import { continuedDraft, type Draft, draftOf, finishDraft, NEW_THREAD, setDraftText } from './drafts.ts';
import { textAfter } from './own-command.ts';
import { useRecall } from './useRecall.ts';

interface Props {
  draftKey: string;
  agent: string;
  cwd?: string;
  busy?: boolean;
  placeholder?: string;
  settings: SettingsChange;
  resolved?: Settings;
  onSettings(change: SettingsChange): void;
  onTyping?(): void;
  /** A slash command that Afterturn handles itself. It replaces the agent's command of that name. */
  ownCommand?: Catalog['commands'][number];
  /** Returns true if the draft was accepted, and the composer then clears it. */
  onSubmit(draft: Draft, steer: boolean): boolean;
  /** `leading` is shown before the settings, and `trailing` before the send button. */
  leading?: ReactNode;
  trailing?: ReactNode;
}

export function Composer(props: Props) {
  const { draftKey, agent, cwd, busy, settings, resolved = {}, onSettings, onTyping, onSubmit } = props;
  const draft = draftOf(draftKey);
  const { text, files, check } = useStore(draft);
  const { label, capabilities } = useAgent(agent);
  const field = useRef<HTMLTextAreaElement>(null);
  const chooser = useRef<HTMLInputElement>(null);
  /** The caret's position. It is undefined while the completions are dismissed. */
  const [caret, setCaret] = useState<number>();
  const [wasAsked, setWasAsked] = useState(false);
  // The daemon caches an agent's catalog when the agent starts, so asking for it now costs nothing.
  const hasAgentStarted = !!busy && !!resolved.model;
  // A new thread has no resolved settings, so only the catalog can tell which model and mode the agent would use.
  const isWanted = !props.resolved || wasAsked || text.startsWith('/') || hasAgentStarted;
  const needsDefaults = !(settings.model ?? resolved.model) || !(settings.mode ?? resolved.mode);
  const catalog = useCatalog(agent, cwd, isWanted, needsDefaults);
  const { attach, fold, isDropping, isReading } = useAttaching(draftKey);
  const recall = useRecall(draftKey);
  /** A send that waits until a file has been stored, or until it is known whether its `/name` is a saved prompt. */
  const [delayed, setDelayed] = useState<{ text: string; steer: boolean }>();
  const beforeCaret = caret === undefined ? '' : text.slice(0, caret);
  const { ownCommand } = props;
  const agentCommands = catalog.value?.commands.filter(({ name }) => name !== ownCommand?.name) ?? [];
  const commands = agentCommands.concat(ownCommand ?? []);
  const isLive = useStore(threadList, ({ connectivity }) => connectivity === 'live');
  const saved = useSavedPrompts(cwd, text.startsWith('/') && isLive);
  const { prompts } = saved;
  // A prompt must not win only because the agent's command of that name is not listed yet.
  const mayBePrompt = prompts.some(({ name }) => matches(text.slice(1).split(/\s/, 1)[0] ?? '', name));
  const isLoading = saved.isPending || (mayBePrompt && catalog.loading);
  const { options, isPending } = useCompletions(beforeCaret, { cwd, commands, prompts, isLoading, replace });
  const list = useOptions(options, beforeCaret, { isPending, onNoOption: () => hasScreenKeyboard() || send(false) });
  const canSend = (text.trim() !== '' || files.length > 0) && !isReading;
  const canSteer = capabilities?.steer !== false;
  const keys = keyLabels(KEYS.steer);

  useEffect(() => {
    if (!isTouchScreen() && (activeThread() ?? NEW_THREAD) === draftKey) field.current?.focus();
    field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
  }, [draftKey]);
  useEffect(() => {
    const toEnd = () => {
      const { current } = field;
      current?.focus();
      current?.setSelectionRange(current.value.length, current.value.length);
      current?.scrollTo({ top: current.scrollHeight });
    };
    // The draft's new text is rendered first.
    return continuedDraft.subscribe(() => continuedDraft.getState().threadId === draftKey && queueMicrotask(toEnd));
  }, [draftKey]);
  useEffect(() => {
    if (!delayed || isReading || isLoading) return;
    setDelayed(undefined);
    if (delayed.text === text) send(delayed.steer);
  });
  useCommands([{ label: t('Saved and earlier prompts'), icon: History, run: () => pickPrompt(draftKey, cwd) }]);
  useLayoutEffect(() => {
    if (!field.current || CSS.supports('field-sizing', 'content')) return;
    field.current.style.height = 'auto';
    if (text) field.current.style.height = `${field.current.scrollHeight}px`;
  }, [text]);

  function edit({ value, selectionEnd }: HTMLTextAreaElement) {
    setDraftText(draftKey, value);
    recall.onEdit();
    setCaret(selectionEnd);
    if (value) onTyping?.();
  }

  /** React does not notice `setRangeText`, and would then ignore an edit that brings back the earlier text. */
  function splice(start: number, end: number, inserted: string) {
    if (!field.current) return;
    field.current.value = field.current.value.slice(0, start) + inserted + field.current.value.slice(end);
    field.current.setSelectionRange(start + inserted.length, start + inserted.length);
    edit(field.current);
  }

  function replace(length: number, completed: string) {
    if (caret !== undefined) splice(caret - length, caret, completed);
  }

  function send(steer: boolean) {
    if (isReading || isLoading) return setDelayed({ text, steer });
    if (!canSend) return;
    // A saved prompt is only put into the text, so that the user sees what will be sent.
    const whole = expanded(
      text,
      prompts.filter(({ name }) => !commands.some((command) => command.name === name)),
    );
    if (whole !== undefined) return setDraftText(draftKey, whole);
    if (text.length > LIMITS.messageChars) {
      return toast(
        t('A message can have at most {count, number} characters. Attach a file instead.', {
          count: LIMITS.messageChars,
        }),
      );
    }
    if (check && !check.command.trim()) return toast(t('Give the check a command, or remove it.'));
    if (onSubmit({ text: text.trim(), files, check }, steer)) finishDraft(draftKey);
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (isComposing(event.nativeEvent) || list.onKeyDown(event)) return;
    if (recall.onKeyDown(event) || event.key === 'Escape') setCaret(undefined);
    const steers = isPressed(event.nativeEvent, KEYS.steer);
    if (!steers && !isSendPressed(event.nativeEvent)) return;
    event.preventDefault();
    // The Enter that inserted a saved prompt must not also send it.
    if (!event.repeat) send(steers);
  }

  function onPaste(event: ClipboardEvent<HTMLTextAreaElement>) {
    const { clipboardData, currentTarget } = event;
    // Office programs also put a picture of copied text on the clipboard. Paste the text, not the picture.
    if (clipboardData.files.length && !clipboardData.types.includes('text/rtf')) {
      event.preventDefault();
      return attach(clipboardData.files);
    }
    // Afterturn's own command takes no attachments.
    const isOwnCommand = ownCommand && textAfter(ownCommand.name, text) !== undefined;
    if (isOwnCommand || !fold(clipboardData.getData('text/plain'))) return;
    event.preventDefault();
    splice(currentTarget.selectionStart, currentTarget.selectionEnd, '');
  }

  function placeholder(): string {
    if (!busy) return isTouchScreen() ? t('Ask anything') : t('Ask anything. @ for files, / for commands');
    if (isTouchScreen()) return t('Queue a message');
    return canSteer
      ? t('Queue a message, or steer with {keys}', { keys })
      : t('Queue a message, or interrupt with {keys}', { keys });
  }

  return (
    <div className={`composer ${isDropping ? 'dropping' : ''}`} data-drop-text={t('Drop to attach')}>
      <Options list={list} label={t('Completions')} />
      <DraftFiles {...{ draftKey, files }} />
      {recall.hasDraftAside && (
        <p className="composer-aside">
          {t('Your draft is set aside.')}
          <Button look="quiet" className="small" onClick={recall.backToDraft}>
            {t('Back to the draft')}
          </Button>
        </p>
      )}
      {capabilities?.images === false && files.some(({ mediaType }) => mediaType.startsWith('image/')) && (
        <p className="composer-note">{t('{agent} cannot look at images.', { agent: label })}</p>
      )}
      <IconButton
        className="composer-prompts"
        icon={History}
        label={t('Saved and earlier prompts')}
        onClick={() => pickPrompt(draftKey, cwd)}
      />
      <textarea
        ref={field}
        aria-label={t('Message')}
        {...list.field}
        rows={1}
        placeholder={props.placeholder ?? placeholder()}
        value={text}
        onChange={({ target }) => edit(target)}
        onSelect={({ currentTarget }) => caret !== undefined && setCaret(currentTarget.selectionEnd)}
        onBlur={() => setCaret(undefined)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      {check && <CheckField draft={draft} cwd={cwd} onEnter={() => send(false)} />}
      <div className="composer-bar">
        <IconButton icon={Plus} label={t('Attach files')} onClick={() => chooser.current?.click()} />
        <input
          ref={chooser}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            attach(target.files ?? []);
            target.value = '';
          }}
        />
        <CheckButton draft={draft} busy={busy} />
        <div className="composer-settings">
          {props.leading}
          <SettingPickers {...{ catalog, settings, resolved }} onOpen={() => setWasAsked(true)} onChange={onSettings} />
        </div>
        {props.trailing}
        {busy && canSend && (
          <Button
            icon={Navigation}
            className="steer"
            title={
              canSteer
                ? t('Send into this turn ({keys})', { keys })
                : t('{agent} cannot take a message during a turn, so this stops the turn first ({keys})', {
                    agent: label,
                    keys,
                  })
            }
            onClick={() => send(true)}
          >
            {canSteer ? t('Steer') : t('Interrupt')}
          </Button>
        )}
        {(!busy || canSend) && (
          <IconButton
            look="primary"
            icon={busy ? ListEnd : ArrowUp}
            label={busy ? t('Queue') : t('Send')}
            keys={KEYS.send}
            disabled={!canSend}
            onClick={() => send(false)}
          />
        )}
      </div>
    </div>
  );
}
