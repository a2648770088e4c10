import type { TenantReport } from "../../audit/verify.ts";

export function signedView({
  verified,
  withArguments,
}: NonNullable<TenantReport["signed"]>): string {
  const rest = withArguments < verified ? "; the others' arguments are withheld or erased" : "";
  const approvals =
    verified === 1 ? "1 signed approval verifies" : `${verified} signed approvals verify`;
  return `${approvals}, ${withArguments} matched to the logged arguments${rest}`;
}
