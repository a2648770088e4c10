/** What the gate makes of an argument, on an action's page and in a group's table. */
export const readings = {
  sql: {
    kinds: {
      read: "It only reads.",
      insert: "It adds rows.",
      update: "It changes rows.",
      delete: "It deletes rows.",
      schema: "It changes tables, other objects or rights.",
      other: "It has several statements, or a command or function that the gate does not know.",
    },
    missingWhere: "No WHERE narrows it",
    unreadable: "The gate cannot tell what it does",
  },
  notAWebAddress: "Not a plain web address",
  unreadableAddress: "Unclear who would get this",
};
