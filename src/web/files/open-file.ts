// One file in the editor: what is on disk, what the user has made of it, and how the two stand to each other.
import { Chunk } from '@codemirror/merge';
import { ChangeSet, Compartment, EditorState, type Text, Transaction, type TransactionSpec } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { ConflictError, hasCode, messageOf } from '../../protocol/errors.ts';
import type { FileContent } from '../../protocol/files.ts';
import { client } from '../connection/daemon.ts';
import { noteCheckoutChange } from '../thread/checkout-changes.ts';
import { BoundedCache } from '../ui/cache.ts';
import { Store } from '../ui/store.ts';
import { FileDraft, type Version } from './drafts.ts';
import { baseExtensions, comparedWith, DIFF_CONFIG, docOf, languageFor } from './editor.ts';

export interface FileState {
  info?: Omit<FileContent, 'text'>;
  editor?: EditorState;
  error?: string;
  isUnsaved?: boolean;
  isSaving?: boolean;
  isDeleted?: boolean;
  /** The file on disk, if it has changed under unsaved edits. */
  theirs?: Version;
}

/** Recent files keep their undo history, and can be shown again without a connection. */
const recent = new BoundedCache<OpenFile>(8);
const [access, comparison, language] = [new Compartment(), new Compartment(), new Compartment()];

export function openFile(threadId: string, path: string): OpenFile {
  const key = `${threadId} ${path}`;
  const file = recent.get(key) ?? new OpenFile(threadId, path);
  recent.delete(key);
  recent.set(key, file);
  return file;
}

export class OpenFile extends Store<FileState> {
  readonly threadId: string;
  readonly path: string;
  view?: EditorView;
  readonly #draft: FileDraft;
  /** The version that the edits started from, and the edits. */
  #edits?: { base: Version; changes: ChangeSet };
  /** While a save is under way: what has been typed since it was sent. */
  #sinceSave?: ChangeSet;
  #saves = 0;
  #refreshing?: Promise<void>;

  constructor(threadId: string, path: string) {
    super({});
    this.threadId = threadId;
    this.path = path;
    this.#draft = new FileDraft(threadId, path);
  }

  /** Shows the editor in `parent`, until the returned function is called. */
  attach(parent: HTMLElement): () => void {
    const view = new EditorView({
      parent,
      state: this.getState().editor,
      dispatchTransactions: (all) => this.#apply(all),
    });
    this.view = view;
    return () => {
      view.destroy();
      this.view = undefined;
    };
  }

  /** Reads the file if it has changed on disk. It never rejects. */
  refresh(): Promise<void> {
    this.#refreshing ??= this.#read()
      .catch((error: unknown) => this.#patch({ error: messageOf(error) }))
      .finally(() => {
        this.#refreshing = undefined;
      });
    return this.#refreshing;
  }

  /** `over` is the version on disk that the user has seen and wants to replace, or null to create the file again. */
  async save(over?: string | null): Promise<void> {
    const { editor, isSaving, isUnsaved } = this.getState();
    if (!editor || !this.#edits || isSaving || (!isUnsaved && over === undefined)) return;
    const { threadId, path } = this;
    const version = over === undefined ? this.#edits.base.version : over;
    this.#saves++;
    this.#sinceSave = ChangeSet.empty(editor.doc.length);
    this.#patch({ isSaving: true });
    try {
      const saved = await client.call('saveFile', { threadId, path, text: editor.doc.toString(), version });
      const { info } = this.getState();
      this.#patch({ info: info && { ...info, ...saved }, isDeleted: false });
      this.#rebase({ version: saved.version, doc: editor.doc }, this.#sinceSave);
      noteCheckoutChange();
    } catch (error) {
      const current = error instanceof ConflictError && error.versions.current;
      if (current) this.#reconcile({ version: current.version, doc: docOf(current.text) });
      else if (current === null) this.#patch({ isDeleted: true });
      throw error;
    } finally {
      this.#sinceSave = undefined;
      this.#patch({ isSaving: false });
    }
  }

  /** Goes back to the file on disk. The editor's undo brings the edits back. */
  discard(): void {
    const onDisk = this.getState().theirs ?? this.#edits?.base;
    if (onDisk) this.#show(onDisk, true);
  }

  /** Returns a function that adds the changes on disk to the user's, unless both have changed the same lines. */
  combining(): (() => void) | undefined {
    const { theirs } = this.getState();
    if (!theirs || !this.#edits) return undefined;
    const { base, changes: mine } = this.#edits;
    const changes = changesBetween(base.doc, theirs.doc);
    let overlaps = false;
    changes.iterChangedRanges((from, to) => {
      overlaps ||= !!mine.touchesRange(base.doc.lineAt(from).from, base.doc.lineAt(to).to);
    });
    if (overlaps) return undefined;
    return () => {
      this.#dispatch({ changes: changes.map(mine), annotations: Transaction.addToHistory.of(false) });
      this.#rebase(theirs, mine.map(changes, true));
    };
  }

  async #read(): Promise<void> {
    const { threadId, path } = this;
    const { info, isSaving, isDeleted } = this.getState();
    const saves = this.#saves;
    if (isSaving) return;
    if (info && !isDeleted) {
      const { files } = await client.call('locateFiles', { threadId, names: [path], exact: true });
      if (files[0]?.stamp === info.stamp) return;
    }
    const content = await client.call('getFile', { threadId, path }).catch((error: unknown) => {
      if (!hasCode(error, 'not_found')) throw error;
      this.#patch({ error: error.message });
    });
    // The answer may be older than a save that began meanwhile.
    if (saves !== this.#saves) return;
    const onDisk = content && { version: content.version, doc: docOf(content.text) };
    if (!this.#edits) await this.#start(onDisk || undefined);
    if (!content || !onDisk) return this.#patch({ isDeleted: true });
    const { text: _, ...rest } = content;
    this.#dispatch({ effects: access.reconfigure(EditorState.readOnly.of(!!rest.readOnly)) });
    this.#reconcile(onDisk);
    this.#patch({ info: rest, error: undefined, isDeleted: false });
  }

  async #start(onDisk?: Version): Promise<void> {
    const edits =
      (await this.#draft.load(onDisk)) ?? (onDisk && { base: onDisk, changes: ChangeSet.empty(onDisk.doc.length) });
    if (!edits) return;
    const doc = edits.changes.apply(edits.base.doc);
    const extensions = [baseExtensions(this.path, doc), access.of([]), comparison.of([]), language.of([])];
    this.#edits = edits;
    this.#patch({ editor: EditorState.create({ doc, extensions }), isUnsaved: !doc.eq(edits.base.doc) });
    languageFor(this.path)?.then(
      (support) => this.#dispatch({ effects: language.reconfigure(support) }),
      // The file can be edited without colours.
      () => {},
    );
  }

  #reconcile(onDisk: Version): void {
    const { editor, isUnsaved, theirs } = this.getState();
    if (onDisk.version === this.#edits?.base.version) this.#compareWith(undefined);
    else if (!isUnsaved || editor?.doc.eq(onDisk.doc)) this.#show(onDisk, false);
    else if (onDisk.version !== theirs?.version) this.#compareWith(onDisk);
  }

  /** Only the lines that differ are replaced, so the cursor and the scroll position stay. */
  #show(onDisk: Version, isUndoable: boolean): void {
    const changes = changesBetween((this.getState().editor as EditorState).doc, onDisk.doc);
    this.#dispatch({ changes, annotations: Transaction.addToHistory.of(isUndoable) });
    this.#rebase(onDisk);
  }

  #rebase(base: Version, changes = ChangeSet.empty(base.doc.length)): void {
    this.#edits = { base, changes };
    this.#compareWith(undefined);
    this.#keepEdits();
  }

  #compareWith(theirs: Version | undefined): void {
    // The comparison keeps its first text when it is only reconfigured, so it is removed first.
    if (this.getState().theirs) this.#dispatch({ effects: comparison.reconfigure([]) });
    if (theirs) this.#dispatch({ effects: comparison.reconfigure(comparedWith(theirs.doc)) });
    this.#patch({ theirs });
    // The comparison changes the heights of the lines, which would move the cursor off the screen.
    if (theirs)
      requestAnimationFrame(() =>
        this.view?.dispatch({ effects: EditorView.scrollIntoView(this.view.state.selection.main, { y: 'center' }) }),
      );
  }

  #dispatch(spec: TransactionSpec): void {
    const { editor } = this.getState();
    if (editor) this.#apply([editor.update(spec)]);
  }

  #apply(transactions: readonly Transaction[]): void {
    this.view?.update(transactions);
    for (const { state, changes, docChanged } of transactions) {
      this.#patch({ editor: state });
      if (!docChanged || !this.#edits) continue;
      this.#edits.changes = this.#edits.changes.compose(changes);
      this.#sinceSave = this.#sinceSave?.compose(changes);
    }
    // A change that comes from the disk is followed by `#rebase`.
    if (transactions.some((each) => each.docChanged && each.annotation(Transaction.addToHistory) !== false))
      this.#keepEdits();
  }

  #keepEdits(): void {
    const { editor } = this.getState();
    if (!editor || !this.#edits) return;
    const { base, changes } = this.#edits;
    const isUnsaved = !editor.doc.eq(base.doc);
    if (isUnsaved) this.#draft.store(base, changes);
    else this.#draft.clear();
    this.#patch({ isUnsaved });
  }

  #patch(changed: FileState): void {
    this.set({ ...this.getState(), ...changed });
  }
}

function changesBetween(from: Text, to: Text): ChangeSet {
  const changes = Chunk.build(from, to, DIFF_CONFIG).flatMap(({ fromA, fromB, changes: inChunk }) =>
    inChunk.map((change) => ({
      from: fromA + change.fromA,
      to: fromA + change.toA,
      insert: to.slice(fromB + change.fromB, fromB + change.toB),
    })),
  );
  const set = ChangeSet.of(changes, from.length);
  // The comparison is approximate for large texts. What is shown must be exact.
  return set.apply(from).eq(to) ? set : ChangeSet.of({ from: 0, to: from.length, insert: to }, from.length);
}
