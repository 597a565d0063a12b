import {
  Bot,
  Brain,
  ChevronRight,
  FileText,
  Globe,
  type LucideIcon,
  MessagesSquare,
  Pencil,
  Search,
  Terminal,
  Wrench,
} from 'lucide-react';
import { useState } from 'react';
import { detailLines } from '../../protocol/decisions.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Decision, ItemOf } from '../../protocol/records.ts';
import { leadOf } from '../../protocol/tool-label.ts';
import { Code, languageOf, Scrollable } from '../code/CodeBlock.tsx';
import { DiffStat, Diffs } from '../code/Diffs.tsx';
import { Output } from '../code/Output.tsx';
import { client } from '../connection/daemon.ts';
import { firstChangedLine, inFolder, OpenFileButton } from '../files/entries.tsx';
import { NamedFiles } from '../files/paths.tsx';
import { t, tx } from '../language/text.ts';
import { Markdown } from '../markdown/Markdown.tsx';
import { TaskStatus } from '../tasks/TaskStatus.tsx';
import { useOpenThread, useThread } from '../thread/context.ts';
import { Button } from '../ui/Button.tsx';
import { Elapsed } from '../ui/clock.tsx';
import { relativeTo } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { Dot } from '../ui/marks.tsx';
import { Attachments } from './Attachments.tsx';
import type { Step } from './rows.ts';

type Tool = ItemOf<'tool'>;

const CATEGORIES: Record<Tool['category'], { icon: LucideIcon; verb?: string; counted(count: number): string }> = {
  command: {
    icon: Terminal,
    verb: t('Run'),
    counted: (count) => t('{count, plural, one {# command} other {# commands}}', { count }),
  },
  read: {
    icon: FileText,
    verb: t('Read'),
    counted: (count) => t('{count, plural, one {# read} other {# reads}}', { count }),
  },
  edit: {
    icon: Pencil,
    verb: t('Edit'),
    counted: (count) => t('{count, plural, one {# edit} other {# edits}}', { count }),
  },
  search: {
    icon: Search,
    verb: t('Search'),
    counted: (count) => t('{count, plural, one {# search} other {# searches}}', { count }),
  },
  web: {
    icon: Globe,
    verb: t('Web'),
    counted: (count) => t('{count, plural, one {# web request} other {# web requests}}', { count }),
  },
  subagent: {
    icon: Bot,
    verb: t('Subagent'),
    counted: (count) => t('{count, plural, one {# subagent} other {# subagents}}', { count }),
  },
  delegation: {
    icon: MessagesSquare,
    counted: (count) => t('{count, plural, one {# delegation call} other {# delegation calls}}', { count }),
  },
  other: { icon: Wrench, counted: (count) => t('{count, plural, one {# tool call} other {# tool calls}}', { count }) },
};

const DECISIONS: Record<Decision['outcome'], string> = {
  allowed: t('You allowed'),
  denied: t('You denied'),
  answered: t('You answered'),
  approved: t('You approved'),
};

/** A title shorter than this fits on the step's line, even on a phone. */
const SHORT_TITLE_CHARS = 30;

interface Fold {
  open: boolean;
  onToggle(): void;
}

export function WorkLine({ steps, live, open, onToggle }: Fold & { steps: Step[]; live: boolean }) {
  const tools = steps.filter((step) => step.kind === 'tool');
  const failed = tools.filter(({ status, decision }) => status === 'failed' && decision?.outcome !== 'denied').length;
  const counts = Object.entries(CATEGORIES).flatMap(([name, { counted }]) => {
    const count = tools.filter(({ category }) => category === name).length;
    return count ? [counted(count)] : [];
  });
  const from = steps[0]?.startedAt ?? 0;
  const to = steps.reduce((latest, step) => Math.max(latest, step.endedAt ?? step.startedAt), from);
  return (
    <button type="button" className="step-line" aria-expanded={open} onClick={onToggle}>
      <ChevronRight className="chevron" />
      <span className="soft">
        {live
          ? t('{count, plural, one {# step} other {# steps}}', { count: steps.length })
          : tx('Worked for {time}', { time: <Elapsed from={from} to={to} /> })}
      </span>
      <span className="truncate">{counts.join(', ')}</span>
      {failed > 0 && <span className="toned tone-bad">{t('{failed, number} failed', { failed })}</span>}
    </button>
  );
}

export function StepView({ step, ...fold }: Fold & { step: Step }) {
  return step.kind === 'tool' ? <ToolCall tool={step} {...fold} /> : <Reasoning reasoning={step} {...fold} />;
}

function Reasoning({ reasoning, open, onToggle }: Fold & { reasoning: ItemOf<'reasoning'> }) {
  const { text, status, startedAt, endedAt } = reasoning;
  const growing = status === 'running';
  const time = <Elapsed from={startedAt} to={growing ? undefined : (endedAt ?? startedAt)} />;
  return (
    <>
      <button type="button" className="step-line" aria-expanded={open} onClick={onToggle}>
        <Brain />
        <span className="soft">
          {growing ? tx('Thinking for {time}', { time }) : tx('Thought for {time}', { time })}
        </span>
      </button>
      {open && (
        <div className="step-body reasoning">
          <Markdown text={text || t('The agent did not share this reasoning.')} growing={growing} />
        </div>
      )}
    </>
  );
}

function ToolCall({ tool, open, onToggle }: Fold & { tool: Tool }) {
  const { pane } = useOpenThread();
  const cwd = useThread((thread) => thread.cwd);
  const task = useThread(({ tasks }) => tasks.findLast(({ itemId }) => itemId === tool.id));
  const { icon: Icon, verb = leadOf(tool) } = CATEGORIES[tool.category];
  const isProse = ['subagent', 'delegation', 'other'].includes(tool.category);
  const isPath = tool.category === 'read' || tool.category === 'edit';
  const action = task
    ? { title: t('Show the task'), onClick: () => pane.set({ kind: 'task', taskId: task.id }) }
    : { 'aria-expanded': open, onClick: onToggle };
  return (
    <>
      <div className="step-head">
        <button type="button" className="step-line" {...action}>
          <Icon />
          {verb && <span>{verb}</span>}
          <span className={`truncate soft ${isProse ? '' : 'mono'} ${isPath ? 'path' : ''}`}>
            <span dir="ltr">{tool.title !== verb && relativeTo(cwd, tool.title)}</span>
          </span>
          {!!tool.diffs?.length && <DiffStat diffs={tool.diffs} />}
          {task ? <TaskStatus task={task} /> : <Outcome tool={tool} />}
        </button>
        {isPath && <OpenToolFile {...{ tool, cwd }} />}
      </div>
      {tool.decision && <DecisionDetails decision={tool.decision} />}
      {open && <ToolBody tool={tool} cwd={cwd} />}
      {!!tool.images?.length && (
        <div className="step-body">
          <Attachments attachments={tool.images} />
        </div>
      )}
    </>
  );
}

function OpenToolFile({ tool: { title, input, diffs = [], status }, cwd }: { tool: Tool; cwd: string }) {
  const [diff] = diffs;
  // With several files, each diff has its own button.
  if (status !== 'completed' || diffs.length > 1 || diff?.change === 'delete') return null;
  const path = inFolder(cwd, (diff?.path ?? title).replace(/^.* → /, ''));
  const offset = Number(/"(?:offset|line)": ?(\d+)/.exec(input ?? '')?.[1]) || undefined;
  return <OpenFileButton path={path} line={diff ? firstChangedLine(diff.patch) : offset} />;
}

function Outcome({ tool: { id, status, exitCode, startedAt, decision } }: { tool: Tool }) {
  const isAsking = useThread(({ requests }) => requests.some(({ itemId }) => itemId === id));
  if (decision && (decision.outcome === 'denied' || status === 'completed'))
    return <span className="badge">{DECISIONS[decision.outcome]}</span>;
  if (status === 'failed')
    return <span className="toned tone-bad">{exitCode ? t('Exit {exitCode}', { exitCode }) : t('Failed')}</span>;
  if (status === 'cancelled') return <span>{t('Cancelled')}</span>;
  if (status === 'completed' || isAsking) return null;
  return (
    <>
      <Dot tone="running" />
      <Elapsed from={startedAt} />
    </>
  );
}

function DecisionDetails({ decision }: { decision: Decision }) {
  const text = detailLines(decision).join('\n');
  return text && <p className="step-body notice">{text}</p>;
}

function ToolBody({ tool: preview, cwd }: { tool: Tool; cwd: string }) {
  const { threadId } = useOpenThread();
  const [tries, setTries] = useState(0);
  const whole = useAsync(
    () => (tries ? (client.call('getItem', { threadId, itemId: preview.id }) as Promise<Tool>) : undefined),
    [tries, preview.status],
  );
  const { category, status } = preview;
  const { input, diffs = [] } = whole.value ?? preview;
  // The fetched output of a running call would not update, so the live preview is shown until the call ends.
  const { output } = whole.value && whole.value.status !== 'running' ? whole.value : preview;
  const hasMore =
    preview.clipped && (status !== 'running' || diffs.length > 0 || input?.length === LIMITS.previewChars);
  const repeatsTitle = input === preview.title && input.length < SHORT_TITLE_CHARS;
  const showsInput = input && !diffs.length && !(repeatsTitle && output);
  const showsOutput = output && (!diffs.length || status === 'failed');
  return (
    <div className="step-body">
      {diffs.length > 0 && <Diffs diffs={diffs} cwd={cwd} untitled={diffs.length === 1} />}
      {(showsInput || showsOutput) && (
        <div className="code-frame">
          {showsInput && (
            <Scrollable className="code-scroll output">
              <Code code={input} language={category === 'command' ? 'sh' : languageOf(input)} />
            </Scrollable>
          )}
          {showsOutput && <Output text={output} live={status === 'running'} />}
        </div>
      )}
      {showsInput && <NamedFiles text={input} />}
      {!input && !output && !diffs.length && <p className="muted">{t('No output.')}</p>}
      {hasMore && !whole.value && (
        <Button className="small" disabled={whole.loading} data-unfolds onClick={() => setTries(tries + 1)}>
          {t('Load the rest')}
        </Button>
      )}
      {whole.error && <p className="toned tone-bad">{whole.error}</p>}
    </div>
  );
}
