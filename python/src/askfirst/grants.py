"""Checks, in the service that has the effect, that the gate granted exactly this call."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

import httpx
import jwt
from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import AskfirstError
from .transport import may_use_proxy
from .values import Json, canonical, sha256, to_json

TYPES = ("askfirst-grant+jwt", "askfirst-observed+jwt")
LONGEST_GRANT = 16_384
KEYS_KEPT_SECONDS = 60
"""How long a revoked key can go on being accepted by a verifier that fetched it."""


class UsedGrants(Protocol):
    def spend(self, jti: str, expires_at: float) -> bool:
        """Atomically: True the first time only. Keep it until then, in epoch seconds."""


class UsedGrantsInMemory:
    """For one process. A restart forgets it, so a service needs a table."""

    def __init__(self, now: Callable[[], float] = time.time) -> None:
        self._now = now
        self._lock = threading.Lock()
        self._used: dict[str, float] = {}

    def spend(self, jti: str, expires_at: float) -> bool:
        with self._lock:
            if jti in self._used:
                return False
            now = self._now()
            self._used = {id: end for id, end in self._used.items() if end > now}
            self._used[jti] = expires_at
            return True


class _Claims(BaseModel):
    model_config = ConfigDict(strict=True, str_min_length=1)
    iss: str
    aud: str
    sub: str
    tenant: str
    tool: str
    rev: int
    jti: str
    exp: int
    salt: str
    digest: str
    standing: dict[str, str] | None = None
    observed: dict[str, str] | None = None


@dataclass(frozen=True)
class VerifiedGrant:
    action: str
    """The action's id, which is the idempotency key for the effect."""
    tenant: str
    tool: str
    revision: int
    args: Json
    jti: str
    expires_at: float
    standing: Mapping[str, str] | None
    observed: Mapping[str, str] | None


def verify_grant(
    grant: str,
    *,
    keys: Mapping[str, object] | str,
    tenant: str,
    tool: str,
    args: object,
    used: UsedGrants,
    issuer: str = "askfirst",
    audience: str | None = None,
    accept_observed: bool = False,
    now: Callable[[], float] = time.time,
) -> VerifiedGrant:
    """Raises `invalid_grant`, naming the check. The grant is spent only if all others pass.

    `keys` is the gate's JWKS, or its URL.
    """
    claims = _claims_of(grant, keys)
    for check, granted, expected in (
        ("tenant", claims.tenant, tenant),
        ("tool", claims.tool, tool),
        ("issuer", claims.iss, issuer),
        ("audience", claims.aud, tool if audience is None else audience),
    ):
        if granted != expected:
            raise _refusal(check, f"it names {granted!r}, not {expected!r}")
    try:
        copy = to_json(args)
    except AskfirstError as error:
        raise _refusal("arguments", str(error).rstrip(".")) from error
    if sha256(claims.salt + canonical(copy)) != claims.digest:
        raise _refusal("arguments", "they are not the ones that were granted")
    if claims.observed is not None and accept_observed is not True:
        problem = "its tool is only observed, so nothing allowed or approved this call"
        raise _refusal("observed", f"{problem}. To run such calls, pass accept_observed=True")
    _require_unexpired(claims, now())
    try:
        is_first = used.spend(claims.jti, claims.exp)
    except Exception as error:
        raise _refusal("single use", "the store of used grants failed") from error
    if is_first is False:
        raise _refusal("single use", "it has been used already")
    if is_first is not True:
        raise _refusal("single use", "used.spend must return True or False, and cannot be async")
    # The store may drop a record at its expiry, so a spend that ends after it proves nothing.
    _require_unexpired(claims, now())
    marks = claims.standing, claims.observed
    return VerifiedGrant(claims.sub, tenant, tool, claims.rev, copy, claims.jti, claims.exp, *marks)


def _require_unexpired(claims: _Claims, now: float) -> None:
    if not now < claims.exp:
        raise _refusal("expiry", "it has expired")


def _claims_of(grant: str, keys: Mapping[str, object] | str) -> _Claims:
    if not isinstance(grant, str) or len(grant) > LONGEST_GRANT:
        raise _refusal("format", f"it is not text of at most {LONGEST_GRANT} characters")
    try:
        header = jwt.get_unverified_header(grant)
        if header.get("alg") != "ES256":
            raise jwt.InvalidAlgorithmError
        if header.get("typ") not in TYPES:
            raise _refusal("type", f"its typ is not {TYPES[0]}")
        key = _key_named(str(header.get("kid")), keys)
        return _Claims.model_validate_json(jwt.PyJWS().decode(grant, key, algorithms=["ES256"]))
    except jwt.InvalidSignatureError as error:
        raise _refusal("signature", "its signature does not match its content") from error
    except jwt.PyJWTError as error:
        raise _refusal("format", "it is not a compact JWS signed with ES256") from error
    except ValidationError as error:
        raise _refusal("claims", "one is missing or malformed") from error


_fetched: dict[str, tuple[float, jwt.PyJWKSet]] = {}


def _key_named(kid: str, keys: Mapping[str, object] | str) -> jwt.PyJWK:
    if not kid.startswith("grant-"):
        raise _refusal("key", "it names no grant key")
    try:
        if not isinstance(keys, str):
            return jwt.PyJWKSet.from_dict(dict(keys))[kid]
        at, known = _fetched.get(keys, (0, None))
        is_fresh = time.monotonic() - at < KEYS_KEPT_SECONDS
        if not known or not is_fresh or all(key.key_id != kid for key in known.keys):
            reply = httpx.get(keys, trust_env=may_use_proxy(httpx.URL(keys)))
            known = jwt.PyJWKSet.from_dict(dict(reply.raise_for_status().json()))
            _fetched[keys] = (time.monotonic(), known)
        return known[kid]
    except KeyError as error:
        raise _refusal("key", "it is not in the JWKS (revoked, or another gate's)") from error
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, TypeError, jwt.PyJWTError) as error:
        raise _refusal(
            "key", "the gate's /.well-known/jwks.json was not found in `keys`"
        ) from error


def _refusal(check: str, problem: str) -> AskfirstError:
    return AskfirstError("invalid_grant", f"The grant failed the {check} check: {problem}.")
