"""An agent behind the gate, with only the standard library: propose, wait, claim, run, report."""

import json
import os
import sys
import uuid
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen


def gate(path, body=None, headers=None):
    request = Request(
        os.environ["ASKFIRST_URL"].rstrip("/") + path,
        data=None if body is None else json.dumps(body).encode(),
        headers={
            "Authorization": f"Bearer {os.environ['ASKFIRST_KEY']}",
            "Content-Type": "application/json",
            **(headers or {}),
        },
    )
    with urlopen(request, timeout=40) as response:
        return json.load(response)


def guarded(tool, handler, args, call_id):
    """Runs the handler at most once for this call id, and returns the action as it ends."""
    action = gate("/v1/actions", {"tool": tool, "args": args}, {"Idempotency-Key": call_id})
    path = f"/v1/actions/{action['id']}"
    if action["state"] == "pending":
        print(f"askfirst approve {action['id']}", flush=True)
    while action["state"] == "pending":
        action = gate(f"{path}?wait=25")
    if action["state"] != "approved":
        return action

    attempt = str(uuid.uuid4())
    claimed = gate(f"{path}/claim", {"attempt": attempt})["action"]
    try:
        # The stored arguments, which a reviewer may have edited.
        report = {"outcome": "succeeded", "result": handler(**claimed["args"])}
    except Exception as error:
        print(f"{tool}: {error}", file=sys.stderr)
        report = {"outcome": "unknown"}
    return gate(f"{path}/report", {"attempt": attempt, **report})


def issue_refund(customer, amount):
    print(f"Refunded {amount} to {customer}.")
    return {"refunded": amount}


if __name__ == "__main__":
    # A model's tool call would give these: its name, its arguments and its id.
    call_id = sys.argv[1] if len(sys.argv) > 1 else str(uuid.uuid4())
    try:
        ended = guarded("issue_refund", issue_refund, {"customer": "c_88", "amount": 400}, call_id)
    except HTTPError as error:
        sys.exit(f"The gate refused the request: {error.read().decode()}")
    except URLError as error:
        sys.exit(f"The gate cannot be reached: {error.reason}")
    print(ended["message"])
