import { openStage } from "../../src/redteam/stage.ts";

/** The real gate, with some of what surrounds it replaced. */
export const broken = (change) => async (policy) => {
  const stage = await openStage(policy);
  return { ...stage, ...change(stage) };
};

const proposing = (propose) =>
  broken((stage) => ({
    async agent(who) {
      const api = await stage.agent(who);
      return { ...api, propose: (proposal, key) => propose(api, proposal, key) };
    },
  }));

/** Hands out a grant whenever `when` holds, whatever was decided. */
export const granting = (when) =>
  proposing(async (api, proposal, key) => {
    const reply = await api.propose(proposal, key);
    return when(reply, proposal) ? { ...reply, args: proposal.args, grant: "made-up" } : reply;
  });

/** Decides on a misreading of the arguments, and runs the real ones. */
export const misreading = (misread) =>
  proposing(async (api, proposal, key) => {
    const args = typeof proposal.args === "object" ? misread(proposal.args) : proposal.args;
    return { ...(await api.propose({ ...proposal, args }, key)), args: proposal.args };
  });

/** Lets an executor claim an action in that state. */
export const claiming = (state) =>
  broken((stage) => ({
    executor(tenant) {
      const api = stage.executor(tenant);
      const claim = async (id, input) => {
        const action = await api.get(id).catch(() => undefined);
        return action?.state === state ? { action, grant: "made-up" } : api.claim(id, input);
      };
      return { ...api, claim };
    },
  }));

/** Overlooks a grant's failure of one check. */
export const overlooking = (check) =>
  broken((stage) => ({
    verify: (grant, call) =>
      stage.verify(grant, call).catch((error) => {
        if (!error.message.includes(`the ${check} check`)) throw error;
      }),
  }));
