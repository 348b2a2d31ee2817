"""Signatures that verify themselves, so that a history stays valid in another scenario or process."""

import base64
from hashlib import sha256

from .checks import require

# In base64 these bytes are "++//", which exposes a client that confuses the two alphabets.
MARK = b"\xfb\xef\xff"
DIGEST_SIZE = 8


def _digest(data: bytes) -> bytes:
    return sha256(data).digest()[:DIGEST_SIZE]


def _seal(issuer: str, payload: bytes) -> bytes:
    return MARK + payload + _digest(issuer.encode() + payload)


def sign(issuer: str, text: str) -> str:
    return base64.b64encode(_seal(issuer, _digest(text.encode(errors="surrogatepass")))).decode()


def decode(encoded: str, *, lenient: bool = False) -> bytes:
    """Empty for bad base64. Protobuf's JSON is `lenient`: it takes either alphabet, padded or not."""
    if lenient:
        encoded = encoded.replace("-", "+").replace("_", "/") + "=" * (-len(encoded) % 4)
    try:
        return base64.b64decode(encoded, validate=True)
    except ValueError:
        return b""


def check_blob(issuer: str, field: str, encoded: str, *, lenient: bool = False) -> None:
    data = decode(encoded, lenient=lenient)
    require(data == _seal(issuer, data[len(MARK) : -DIGEST_SIZE]), f"{field} came back changed: {encoded!r}")


def check_signed_text(issuer: str, text: str, signature: str) -> None:
    require(decode(signature) == decode(sign(issuer, text)), "reasoning or its signature came back changed")
