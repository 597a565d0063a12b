import { type ComponentProps, type KeyboardEvent, useLayoutEffect, useRef } from 'react';

/** Saving a command approves all of it, so the box grows until no part is out of view. */
export function CommandBox(props: ComponentProps<'textarea'> & { value: string }) {
  const box = useRef<HTMLTextAreaElement>(null);
  const { value } = props;
  useLayoutEffect(() => {
    if (!box.current || CSS.supports('field-sizing', 'content')) return;
    const { style, offsetHeight, clientHeight } = box.current;
    style.height = 'auto';
    if (value) style.height = `${box.current.scrollHeight + offsetHeight - clientHeight}px`;
  }, [value]);

  function saveOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing || value.includes('\n')) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }
  return <textarea {...props} ref={box} rows={1} className="field mono setting-command" onKeyDown={saveOnEnter} />;
}
