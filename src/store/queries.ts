export type Value = string | number | Uint8Array | null;

/** The query methods of `Database`. Code that a migration runs uses this type, because `Database` imports that code. */
export interface Queries {
  run(sql: string, ...values: Value[]): void;
  all<Row>(sql: string, ...values: Value[]): Row[];
  get<Row>(sql: string, ...values: Value[]): Row | undefined;
  reading<Row, Result>(sql: string, values: Value[], read: (rows: Iterable<Row>) => Result): Result;
}
