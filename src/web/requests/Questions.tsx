import { MessageCircleQuestion } from 'lucide-react';
import { type KeyboardEvent, useId, useState } from 'react';
import type { Question } from '../../protocol/records.ts';
import { isPressed } from '../commands/keys.ts';
import { t, tx } from '../language/text.ts';
import { toggled } from '../ui/store.ts';
import { Card, ReplyField, takesEnter, useRequest } from './Card.tsx';
import type { Choice } from './reply.ts';

function initialChoice({ options, default: preset = [] }: Question): Choice {
  const isOption = (text: string) => options.some(({ label }) => label === text);
  return { picked: preset.filter(isOption), own: preset.filter((text) => !isOption(text)).join(', ') };
}

export function Questions({ questions }: { questions: Question[] }) {
  const { answer, locked, reply, setReply } = useRequest();
  const formId = useId();
  // `reply` is stored in the browser and can be moved to the draft, so secret answers are kept apart from it.
  const [secrets, setSecrets] = useState<Record<number, Choice>>({});
  const saved = questions.map((question, index) => reply.choices?.[index] ?? initialChoice(question));
  const choices = saved.map((choice, index) => secrets[index] ?? choice);
  const answers = choices.map(({ picked, own }) => [...picked, own.trim()].filter(Boolean));
  const unanswered = answers.findIndex(({ length }) => !length);
  const send = () =>
    answer({ answers: Object.fromEntries(questions.map(({ id }, index) => [id, answers[index] ?? []])) });

  /** Moves to the next question, or from the last to the first unanswered one. If there is none, sends the form. */
  function focusNextAfter(index: number) {
    const next = document.getElementById(`${formId}-${index + 1 < questions.length ? index + 1 : unanswered}`);
    if (!next) return locked || send();
    next.scrollIntoView({ block: 'nearest' });
    (next.querySelector<HTMLElement>(':checked') ?? next.querySelector('input'))?.focus();
  }

  return (
    <Card
      icon={MessageCircleQuestion}
      heading={(who) =>
        tx('{who} has {count, plural, one {a question} other {# questions}}', { who, count: questions.length })
      }
      accept={{ label: t('Answer'), run: unanswered < 0 ? send : undefined }}
      refuse={{ label: t('Skip'), run: () => answer({ decision: 'deny' }) }}
    >
      {questions.map((question, index) => (
        <QuestionFields
          key={question.id}
          question={question}
          elementId={`${formId}-${index}`}
          choice={choices[index] as Choice}
          onChange={(choice) =>
            question.secret
              ? setSecrets({ ...secrets, [index]: choice })
              : setReply({ choices: saved.with(index, choice) })
          }
          onEnter={() => focusNextAfter(index)}
        />
      ))}
    </Card>
  );
}

interface Props {
  question: Question;
  elementId: string;
  choice: Choice;
  onChange(choice: Choice): void;
  onEnter(): void;
}

function QuestionFields({ question, elementId, choice, onChange, onEnter }: Props) {
  const { header, text, options, multiple, optionsOnly, secret } = question;
  const pick = (label: string) =>
    onChange(
      multiple ? { ...choice, picked: [...toggled(new Set(choice.picked), label)] } : { picked: [label], own: '' },
    );
  const onKeyDown = ({ nativeEvent, currentTarget }: KeyboardEvent) => {
    const index = options.findIndex((_, at) => isPressed(nativeEvent, String(at + 1)));
    const numbered = currentTarget.closest('fieldset')?.querySelectorAll('input')[index];
    numbered?.focus();
    numbered?.click();
    if (takesEnter(nativeEvent)) onEnter();
  };
  return (
    <fieldset id={elementId} className="question">
      <legend>
        {text} {header && <span className="badge">{header}</span>}
      </legend>
      {options.map(({ label, description }, index) => (
        <label key={label}>
          <input
            type={multiple ? 'checkbox' : 'radio'}
            name={elementId}
            checked={choice.picked.includes(label)}
            onChange={() => pick(label)}
            onKeyDown={onKeyDown}
          />
          <span className="grow">
            {label} <span className="muted">{description}</span>
          </span>
          {index < 9 && <kbd aria-hidden>{index + 1}</kbd>}
        </label>
      ))}
      {!optionsOnly && (
        <ReplyField
          label={options.length > 1 ? t('Something else') : t('Your answer')}
          value={choice.own}
          isSecret={secret}
          onChange={(own) => onChange({ picked: multiple ? choice.picked : [], own })}
          onEnter={onEnter}
        />
      )}
    </fieldset>
  );
}
