def is_strong(password: str) -> bool:
    """A password needs eight characters, a capital letter and a digit."""
    if len(password) < 8:
        return False
    if not any(character.isupper() for character in password):
        return False
    if not any(character.isdigit() for character in password):  # noqa: SIM103
        return False
    return True
