import type { Actor } from "../people/actor.ts";
import type { Person } from "../people/person.ts";
import type { Routing, Seat } from "../policy/decision.ts";
import type { ActionRecord } from "./record.ts";

type Seating = Pick<ActionRecord, "routing" | "escalated">;

export function rolesFor(seat: Seat, { routing, escalated }: Seating): string[] {
  const backup = escalated && !seat.named ? routing?.escalate?.to : undefined;
  return backup === undefined ? [seat.role] : [seat.role, backup];
}

/** The roles to which the action is routed. */
export function approverRoles(action: Seating): string[] {
  const roles: string[] = [];
  for (const seat of action.routing?.seats ?? []) {
    for (const role of rolesFor(seat, action)) if (!roles.includes(role)) roles.push(role);
  }
  return roles;
}

export function holdsApproverRole(action: Seating, roles: readonly string[]): boolean {
  return approverRoles(action).some((role) => roles.includes(role));
}

/**
 * The seats that stay empty when each voter, given by their roles, takes at most one. Someone with
 * two roles moves over to make room, so the order of the votes never matters.
 */
export function emptySeats(action: Seating, voters: readonly (readonly string[])[]): Seat[] {
  const seats = action.routing?.seats ?? [];
  const seated = new Map<number, readonly string[]>();
  const place = (roles: readonly string[], tried: Set<number>): boolean =>
    seats.some((seat, index) => {
      if (tried.has(index) || !rolesFor(seat, action).some((role) => roles.includes(role))) {
        return false;
      }
      tried.add(index);
      const occupant = seated.get(index);
      if (occupant && !place(occupant, tried)) return false;
      seated.set(index, roles);
      return true;
    });
  for (const roles of voters) place(roles, new Set());
  return seats.filter((_, index) => !seated.has(index));
}

/** The roles that each voter has now. */
export function rolesOfVoters({ votes }: ActionRecord, people: readonly Person[]): string[][] {
  return votes.map((vote) => people.find(({ id }) => id === vote.person)?.roles ?? []);
}

/** Why a person cannot approve a pending action. */
export type Obstacle = "no_role" | "acted_for" | "author" | "voted" | "barred" | "seat_taken";

type Voter = Pick<Actor, "id" | "name" | "roles">;

/** What keeps a person from deciding an action in any way. */
export function ineligibility(person: Voter, action: ActionRecord): Obstacle | undefined {
  if (!holdsApproverRole(action, person.roles)) return "no_role";
  if (action.change && action.barred?.includes(person.id)) return "author";
  return action.user === person.name ? "acted_for" : undefined;
}

/** The one rule of who may approve: the vote enforces it, and the console and channels word it. */
export function obstacleTo(
  person: Voter,
  action: ActionRecord,
  voters: readonly (readonly string[])[],
): Obstacle | undefined {
  const ineligible = ineligibility(person, action);
  if (ineligible) return ineligible;
  // A change of roles can fill the last seat. Any eligible person, voter or not, then confirms it.
  const empty = emptySeats(action, voters).length;
  if (empty > 0 && action.votes.some((vote) => vote.person === person.id)) return "voted";
  if (action.barred?.includes(person.id)) return "barred";
  const fills = emptySeats(action, [...voters, person.roles]).length < empty;
  return empty === 0 || fills ? undefined : "seat_taken";
}

/**
 * Merges an ask's routing with what the active policy gives it now. Named seats add up, the quorum
 * never falls, and the class's seats follow the class to its new role.
 */
export function stricterRouting(before: Routing, now: Routing, stillAsks: boolean): Routing {
  const named = before.seats.filter((seat) => seat.named);
  const unmatched = named.map((seat) => seat.role);
  for (const seat of now.seats.filter(({ named }) => named)) {
    const index = unmatched.indexOf(seat.role);
    if (index < 0) named.push(seat);
    else unmatched.splice(index, 1);
  }
  const shared = now.seats.filter((seat) => !seat.named);
  const seat = shared[0] ?? before.seats.find(({ named }) => !named);
  const count = Math.max(before.seats.length - named.length, stillAsks ? shared.length : 0);
  return {
    ...now,
    seats: seat ? [...named, ...Array<Seat>(count).fill(seat)] : named,
    passkey: before.passkey ?? now.passkey,
    timeout: Math.min(before.timeout, now.timeout),
    claimWithin: Math.min(before.claimWithin, now.claimWithin),
    mode: before.mode === "suggest" ? before.mode : now.mode,
  };
}
