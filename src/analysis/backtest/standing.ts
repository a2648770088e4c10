import type { Call } from "../../policy/call.ts";
import type { ValidAssessment } from "../../policy/decide/assess.ts";
import { offerOn } from "../../policy/standing/offer.ts";

/** The standing approvals of a reviewer who gives, for the run, all that each offer permits. */
export class ReplayedStanding {
  readonly #left = new Map<string, { until: number; calls: number; minor: number }>();

  /** For a call that asks: uses a standing approval, or else gives one if the call is approved. */
  covers(reading: ValidAssessment, call: Call, now: number, approved: boolean): boolean {
    const offer = offerOn(reading, () => call);
    if (!offer) return false;
    const key = JSON.stringify([call.tenant, call.run, offer.like]);
    const left = this.#left.get(key);
    const minor = reading.amount?.minor ?? 0;
    if (left && now < left.until && left.calls > 0 && minor <= left.minor) {
      this.#left.set(key, { until: left.until, calls: left.calls - 1, minor: left.minor - minor });
      return true;
    }
    const { until, calls, amount } = offer;
    if (approved) this.#left.set(key, { until: now + until, calls, minor: amount?.minor ?? 0 });
    return false;
  }
}
