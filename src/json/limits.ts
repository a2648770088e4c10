/** The most that one request may hold, as UTF-8 JSON. */
export const MAX_REQUEST_BYTES = 4 * 1024 * 1024;

/** How many arrays and objects may stand one inside the other. */
export const MAX_DEPTH = 64;

/** How many values one request may hold, arrays and objects included. Work grows with these. */
export const MAX_VALUES = 50_000;
