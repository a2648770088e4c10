"""A scripted agent that refunds $400, once a person approves. It needs no model key."""

import os
import sys

from askfirst import connect

agent = connect(url=os.environ["ASKFIRST_URL"], key=os.environ["ASKFIRST_KEY"])


@agent.guard("issue_refund")
def refund(customer: str, amount: float) -> str:
    return f"Refunded {amount:g} to {customer}."


# In a real agent, the model's tool call gives the arguments and the key.
args, key = {"customer": "c_88", "amount": 400}, sys.argv[1]
outcome = refund.call(args, key=key)
if outcome.state == "pending":
    print(f"askfirst approve {outcome.id}", flush=True)
    outcome = refund.call(args, key=key, wait="10m")
print(outcome.result if outcome.state == "succeeded" else outcome.message)
