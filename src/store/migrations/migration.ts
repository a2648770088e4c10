/** The little SQL that differs between the databases. */
export interface Dialect {
  /** Ends a table of small rows that are found only by their key. */
  narrow: string;
}

export type Migration = (dialect: Dialect) => string;
