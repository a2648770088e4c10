/** The little SQL that differs between the databases. */
export interface Dialect {
  /** Ends a table of small rows that are found only by their key. */
  narrow: string;
  /** Ends a table whose rows of a few kilobytes change too often to be worth compressing. */
  wide: string;
  /** A text field of a row's `body`, for filling a new column. */
  field(name: string): string;
}

export type Migration = (dialect: Dialect) => string;

export const dialects: Record<"sqlite" | "postgres", Dialect> = {
  sqlite: { narrow: "WITHOUT ROWID", wide: "", field: (name) => `json_extract(body, '$.${name}')` },
  postgres: {
    narrow: "",
    wide: "WITH (toast_tuple_target = 4000)",
    field: (name) => `CAST(body AS json) ->> '${name}'`,
  },
};
