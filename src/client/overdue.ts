/**
 * Thrown by a handler that stops waiting for work which it could not stop. The action is reported
 * as `unknown` at once, and again with its real outcome if the work ever ends.
 */
export class Overdue extends Error {
  override name = "Overdue";
  readonly work: Promise<unknown>;

  constructor(message: string, work: Promise<unknown>) {
    super(message);
    this.work = work;
  }
}
