import type { SubmitEvent } from 'react';

/** Makes a form's `onSubmit` handler, which passes the fields to `handle` instead of loading a page. */
export function submitted(handle: (fields: FormData) => void) {
  return (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    handle(new FormData(event.currentTarget));
  };
}
