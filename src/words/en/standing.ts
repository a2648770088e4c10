export const standing = {
  covers: (tool: string, agent: string, user: string | undefined, limits: string[]) =>
    `Calls of ${tool} by ${agent}${user ? ` for ${user}` : ""}, ${
      limits.length > 0
        ? `${limits.join(" and ")}. Other arguments may differ.`
        : "with any arguments."
    }`,
  target: (names: string) => `on ${names}`,
  recipients: (names: string) => `to exactly ${names}`,
  command: (text: string) => `running exactly “${text}” in the same folder`,
  files: (extension: string, folder: string) => `on ${extension} files directly in ${folder}`,
  file: (path: string) => `on the file ${path}`,
  host: (host: string) => `to addresses at ${host}`,
  covered: (by: string, id: string) =>
    `A standing approval by ${by} (${id}) covers this call. Nobody looked at it.`,
};
