"""The secret from which every student's data is drawn."""

import secrets
from pathlib import Path

SAFE_SEED_LENGTH = 10


def random_seed() -> str:
    """Fits a TOML integer."""
    return str(10**17 + secrets.randbelow(9 * 10**18 - 10**17))


def seed_notices(seed: str | None, exam_file: Path | str) -> list[str]:
    if seed is None or len(seed) >= SAFE_SEED_LENGTH:
        return []
    return [
        f"{exam_file}: the seed is short, so a student could guess it and work out every key. "
        f"For a real exam use {SAFE_SEED_LENGTH} or more random digits, or leave it out."
    ]
